"""A3S Code's three chunkers. Sizes and offsets are UTF-8 bytes, and ranges are half-open."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

from conformance.contracts.chunking import A3S_MAX_BYTES, A3S_SEPARATORS, Chunk, ChunkerCaps

Range = tuple[int, int]


class ChunkingRefused(ValueError):
    """The options are bad, or the text cannot be chunked within the limits."""


@dataclass(frozen=True)
class ByteChunker(ABC):
    # 0 lifts the limit.
    max_chunks: int = 128
    # Four bytes hold any character. A smaller size serves only texts whose characters fit.
    min_size: int = 4

    def split(self, text: str, size: int, overlap: int = 0) -> list[Chunk]:
        data = text.encode()
        return [Chunk(data[start:end].decode(), start, end) for start, end in self.ranges(data, size, overlap)]

    def ranges(self, data: bytes, size: int, overlap: int = 0) -> list[Range]:
        self.check_options(size, overlap)
        ranges: list[Range] = []
        for start, end in self.cut(data, size, overlap):
            if end <= (ranges[-1][1] if ranges else 0):
                raise ChunkingRefused(f"no progress at byte {end}; widen the gap between size and overlap")
            if len(ranges) == self.max_chunks > 0:
                raise ChunkingRefused(f"the text needs more than {self.max_chunks} chunks; raise max_chunks or size")
            ranges.append((start, end))
        return ranges

    def check_options(self, size: int, overlap: int) -> None:
        if size < self.min_size:
            raise ChunkingRefused(f"size is {size}; it must be at least {self.min_size}")

    @abstractmethod
    def cut(self, data: bytes, size: int, overlap: int) -> Iterator[Range]: ...


@dataclass(frozen=True)
class LineChunker(ByteChunker):
    """Packs whole lines, up to `max_lines` and the size. It has no overlap."""

    max_lines: int = 80

    def cut(self, data: bytes, size: int, overlap: int) -> Iterator[Range]:
        start = end = lines = 0
        while end < len(data):
            line_end = self.line_end(data, end)
            if lines and (lines == self.max_lines or line_end - start > size):
                yield start, end
                start, lines = end, 0
            if line_end - start <= size:
                lines += 1
            else:  # an overlong line shares no chunk
                while start < line_end:
                    yield start, (start := boundary_before(data, min(start + size, line_end)))
            end = line_end
        if lines:
            yield start, end

    def line_end(self, data: bytes, start: int) -> int:
        return data.find(b"\n", start) + 1 or len(data)


@dataclass(frozen=True)
class FixedChunker(ByteChunker):
    """Full windows that overlap."""

    def check_options(self, size: int, overlap: int) -> None:
        super().check_options(size, overlap)
        if size > A3S_MAX_BYTES:
            raise ChunkingRefused(f"size is {size}; it must be at most {A3S_MAX_BYTES}")
        if not 0 <= overlap < size:
            raise ChunkingRefused(f"overlap is {overlap}; it must be at least 0 and below the size, {size}")

    def cut(self, data: bytes, size: int, overlap: int) -> Iterator[Range]:
        start = end = 0
        while end < len(data):
            end = boundary_before(data, min(start + size, len(data)))
            if end < len(data):
                end = self.pull_back(data, start, end, max(size // 2, overlap + 1))
            yield start, end
            start = self.next_start(data, start, end, overlap)

    def pull_back(self, data: bytes, start: int, end: int, least: int) -> int:
        return end

    def next_start(self, data: bytes, start: int, end: int, overlap: int) -> int:
        return boundary_after(data, max(end - overlap, start + 1))


@dataclass(frozen=True)
class RecursiveChunker(FixedChunker):
    """Windows whose end is pulled back to the best separator. Despite A3S's name for it, it does not recurse."""

    separators: tuple[str, ...] = A3S_SEPARATORS

    def __post_init__(self) -> None:
        sound = all(1 <= len(separator.encode()) <= 64 and "\0" not in separator for separator in self.separators)
        if not (sound and 1 <= len(set(self.separators)) == len(self.separators) <= 16):
            raise ChunkingRefused("separators must be 1 to 16 distinct strings of 1 to 64 bytes, without NUL")

    def pull_back(self, data: bytes, start: int, end: int, least: int) -> int:
        for separator in map(str.encode, self.separators):
            found = data.rfind(separator, start, end)
            if found >= 0 and found + len(separator) - start >= least:
                return found + len(separator)
        return end


def boundary_before(data: bytes, offset: int) -> int:
    while 0 < offset < len(data) and data[offset] & 0xC0 == 0x80:
        offset -= 1
    return offset


def boundary_after(data: bytes, offset: int) -> int:
    while offset < len(data) and data[offset] & 0xC0 == 0x80:
        offset += 1
    return offset


def for_capabilities(caps: ChunkerCaps) -> ByteChunker:
    """The chunker that has these A3S settings."""
    if caps.ranges == "a3s-lines":
        return LineChunker(caps.max_chunks, caps.min_size, caps.max_lines)
    if caps.ranges == "a3s-fixed":
        return FixedChunker(caps.max_chunks, caps.min_size)
    return RecursiveChunker(caps.max_chunks, caps.min_size, caps.separators or A3S_SEPARATORS)
