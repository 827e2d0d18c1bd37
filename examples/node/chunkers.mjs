// A3S Code's three chunkers. Each takes UTF-8 bytes and yields [start, end] ranges.

const MIN_SIZE = 4;
const MAX_WINDOW = 65536;
const MAX_LINES = 80;
const MAX_CHUNKS = 128;
const SEPARATORS = ["\n\n", "\n", ". ", "。", " "];

const insideCharacter = (bytes, at) => (bytes[at] & 0xc0) === 0x80;

function boundaryUpTo(bytes, at) {
  while (insideCharacter(bytes, at)) at--;
  return Math.min(at, bytes.length);
}

function boundaryFrom(bytes, at) {
  while (insideCharacter(bytes, at)) at++;
  return at;
}

function* lines(bytes, { size }) {
  let start = 0;
  let count = 0;
  for (let at = 0, next; at < bytes.length; at = next) {
    next = bytes.indexOf("\n", at) + 1 || bytes.length;
    if (count === MAX_LINES || (count && next - start > size)) {
      yield [start, at];
      [start, count] = [at, 0];
    }
    if (next - at <= size) {
      count++;
      continue;
    }
    while (start < next) {
      const end = Math.min(next, boundaryUpTo(bytes, start + size));
      yield [start, end];
      start = end;
    }
  }
  if (count) yield [start, bytes.length];
}

function* windows(bytes, { size, overlap, separators = SEPARATORS }) {
  if (size > MAX_WINDOW) throw new RangeError(`the size must be at most ${MAX_WINDOW}`);
  if (overlap < 0 || overlap >= size) throw new RangeError("the overlap must be from 0 to below the size");
  const shortest = Math.max(Math.floor(size / 2), overlap + 1);
  for (let start = 0, covered = 0; covered < bytes.length; ) {
    let end = boundaryUpTo(bytes, start + size);
    if (end < bytes.length) end = start + pulledBack(bytes.subarray(start, end), separators, shortest);
    if (end <= covered) throw new RangeError("the window does not advance; use a smaller overlap");
    yield [start, end];
    covered = end;
    start = boundaryFrom(bytes, Math.max(end - overlap, start + 1));
  }
}

function pulledBack(window, separators, shortest) {
  for (const separator of separators) {
    const at = window.lastIndexOf(separator);
    const length = at + Buffer.byteLength(separator);
    if (at >= 0 && length >= shortest) return length;
  }
  return window.length;
}

export const chunkers = {
  lines,
  fixed: (bytes, options) => windows(bytes, { ...options, separators: [] }),
  recursive: windows,
};

export function split(bytes, { strategy, maxChunks = MAX_CHUNKS, ...options }) {
  if (options.size < MIN_SIZE) throw new RangeError(`the size must be at least ${MIN_SIZE}`);
  const ranges = [];
  for (const range of chunkers[strategy](bytes, options)) {
    if (ranges.push(range) > maxChunks) throw new RangeError(`the text needs more than ${maxChunks} chunks`);
  }
  return ranges;
}
