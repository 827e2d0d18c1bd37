"""semchunk, counting characters."""

from conformance.subjects.presets import from_source
from conformance.subjects.subject import Subject

PACKAGES = ("semchunk",)
VARIANTS = ("characters",)

SOURCE = """
import semchunk


def split(text, size, overlap):
    # Memoizing `len` would only keep every text in memory.
    chunks, offsets = semchunk.chunk(text, size, len, memoize=False, offsets=True, overlap=overlap)
    return [dict(text=chunk, start=start, end=end) for chunk, (start, end) in zip(chunks, offsets)]
"""


def build(variant: str) -> Subject:
    # It documents the defaults: the size is a maximum, and the whitespace that it splits at is removed.
    return from_source("chunking", SOURCE, {})
