"""semantic-text-splitter's plain text splitter, counting characters."""

from collections.abc import Callable

from conformance.subjects.presets import from_factory
from conformance.subjects.subject import Subject

PACKAGES = ("semantic-text-splitter",)
VARIANTS = ("text",)


def make_split() -> Callable[[str, int, int], object]:
    from semantic_text_splitter import TextSplitter

    def split(text: str, size: int, overlap: int) -> object:
        return [{"text": chunk, "start": start} for start, chunk in TextSplitter(size, overlap).chunk_indices(text)]

    return split


def build(variant: str) -> Subject:
    # It documents the defaults: the size and the overlap are maxima, and chunks are trimmed.
    return from_factory("chunking", {}, make_split)
