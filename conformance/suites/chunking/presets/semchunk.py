"""semchunk, counting characters."""

from collections.abc import Callable

from conformance.subjects.presets import from_factory
from conformance.subjects.subject import Subject

PACKAGES = ("semchunk",)
VARIANTS = ("characters",)


def make_split() -> Callable[[str, int, int], object]:
    import semchunk

    def split(text: str, size: int, overlap: int) -> object:
        # Memoizing `len` would only keep every text in memory.
        chunks, offsets = semchunk.chunk(text, size, len, memoize=False, offsets=True, overlap=overlap)
        return [
            {"text": chunk, "start": start, "end": end} for chunk, (start, end) in zip(chunks, offsets, strict=False)
        ]

    return split


def build(variant: str) -> Subject:
    # It documents the defaults: the size is a maximum, and the whitespace that it splits at is removed.
    return from_factory("chunking", {}, make_split)
