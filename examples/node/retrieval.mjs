// A minimal retrieval engine: chunks that quote the query come first, then the rest by cosine.
import { posix } from "node:path";
import { split } from "./chunkers.mjs";
import { glob, read, scan } from "./workspace.mjs";

const BATCH_INPUTS = 64;
const BATCH_BYTES = 262144;

function chunksOf(path, bytes, { strategy = "lines", target_bytes, overlap_bytes, separators }) {
  const options = { size: target_bytes ?? 65536, overlap: overlap_bytes ?? 0, separators: separators ?? undefined };
  return split(bytes, { strategy, ...options, maxChunks: Infinity }).map(([start, end]) => ({
    path,
    text: bytes.toString("utf8", start, end),
    start_byte: start,
    end_byte: end,
  }));
}

function* batches(chunks) {
  let batch = [];
  let bytes = 0;
  for (const chunk of chunks) {
    const size = chunk.end_byte - chunk.start_byte;
    if (batch.length === BATCH_INPUTS || bytes + size > BATCH_BYTES) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(chunk);
    bytes += size;
  }
  if (batch.length) yield batch;
}

const cosine = (a, b) => a.reduce((sum, x, i) => sum + x * b[i], 0) / (Math.hypot(...a) * Math.hypot(...b)) || 0;

function scopeOf(path, include) {
  for (const given of [path, include]) {
    if (given?.startsWith("/") || given?.split("/").includes("..")) {
      throw new RangeError(`${given} leaves the workspace`);
    }
  }
  const prefix = posix.normalize(`${path || "."}/`);
  const pattern = glob(include || "*", ".");
  return (file) =>
    (prefix === "./" || `${file}/`.startsWith(prefix)) && (pattern.test(file) || pattern.test(posix.basename(file)));
}

export class Session {
  #root;
  #options;
  #embed;
  #files = new Map(); // path to {bytes, chunks, state}; the state is pending, indexed or failed
  #vectors = new WeakMap(); // chunk to values
  #queue = Promise.resolve();
  #closed = false;

  constructor(root, options, embed) {
    [this.#root, this.#options, this.#embed] = [root, options, embed];
    this.refresh();
  }

  /** Reads the disk now, and embeds what changed or had failed in the background. */
  refresh() {
    if (this.#closed) throw new Error("the session is closed");
    const files = new Map();
    for (const [path, bytes] of scan(this.#root)) {
      const known = this.#files.get(path);
      if (known?.bytes.equals(bytes) && known.state !== "failed") files.set(path, known);
      else files.set(path, { bytes, chunks: chunksOf(path, bytes, this.#options.chunking ?? {}), state: "pending" });
    }
    this.#files = files;
    this.#queue = this.#queue.then(() => this.#index());
  }

  async #index() {
    const pending = this.#having("pending");
    for (const batch of batches(pending.flatMap((file) => file.chunks))) {
      if (this.#closed) return;
      const vectors = await this.#vectorsOf(batch.map(({ text }, i) => ({ id: `c${i}`, text })));
      vectors?.forEach((values, i) => this.#vectors.set(batch[i], values));
    }
    for (const file of pending) {
      file.state = file.chunks.every((chunk) => this.#vectors.has(chunk)) ? "indexed" : "failed";
    }
  }

  /** One sound vector for each input, in the inputs' order, or null. */
  async #vectorsOf(inputs) {
    const reply = await this.#embed({ inputs }).catch(() => null);
    if (!Array.isArray(reply?.vectors) || reply.vectors.length !== inputs.length) return null;
    const byId = new Map(reply.vectors.map((vector) => [vector?.id, vector?.values]));
    const vectors = inputs.map(({ id }) => byId.get(id));
    const { dimension } = this.#options.embedding;
    const sound = (values) => Array.isArray(values) && values.length === dimension && values.every(Number.isFinite);
    return vectors.every(sound) ? vectors : null;
  }

  #having(state) {
    return [...this.#files.values()].filter((file) => file.state === state);
  }

  status() {
    const [pending, indexed, failed] = ["pending", "indexed", "failed"].map((state) => this.#having(state));
    const chunks = indexed.flatMap((file) => file.chunks);
    return {
      phase: this.#closed ? "closed" : pending.length ? "building" : failed.length ? "degraded" : "ready",
      eligible_files: this.#files.size,
      indexed_files: indexed.length,
      failed_files: failed.length,
      indexed_chunks: chunks.length,
      vector_records: chunks.filter((chunk) => this.#vectors.has(chunk)).length,
    };
  }

  async search({ mode, query, path, include, limit = 10 }) {
    if (this.#closed) throw new Error("the session is closed");
    if (!query.trim()) throw new RangeError("the query is blank");
    if (!(limit >= 1 && limit <= 25)) throw new RangeError("the limit must be from 1 to 25");
    const inScope = scopeOf(path, include);
    const [wanted] = (await this.#vectorsOf([{ id: "workspace-query", text: query }])) ?? [];
    if (!wanted) throw new Error("the provider gave no vector for the query");
    const quotes = (chunk) => mode !== "semantic" && chunk.text.includes(query);
    const hits = [...this.#files]
      // A file that has changed since it was indexed must not show its old text.
      .filter(([name, file]) => file.state === "indexed" && inScope(name) && read(this.#root, name)?.equals(file.bytes))
      .flatMap(([, file]) => file.chunks)
      .map((chunk) => ({ chunk, score: cosine(wanted, this.#vectors.get(chunk)) + (quotes(chunk) ? 2 : 0) }));
    return { hits: hits.sort((a, b) => b.score - a.score).slice(0, limit) };
  }

  close() {
    this.#closed = true;
    this.#files.clear();
  }
}
