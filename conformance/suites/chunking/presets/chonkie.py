"""Chonkie's chunkers, with its built-in tokenizers."""

from collections.abc import Callable

from conformance.subjects.presets import from_factory
from conformance.subjects.subject import Subject

PACKAGES = ("chonkie",)
# Only the token chunker takes an overlap.
VARIANTS: dict[str, dict[str, object]] = {
    "recursive": {"overlap": "none"},
    # Windows of a fixed number of tokens, of which neighbours share `chunk_overlap`.
    "token": {"overlap": "exact", "windows": "full"},
    # Its size is in bytes, though its offsets are in characters.
    "fast": {"overlap": "none", "size_unit": "byte"},
    # The word tokenizer splits at spaces only.
    "words": {"overlap": "none", "size_unit": "spaced"},
}


def make_split(kind: str, options: dict[str, str]) -> Callable[[str, int, int], object]:
    import chonkie

    def split(text: str, size: int, overlap: int) -> object:
        shared = {"chunk_overlap": overlap} if kind == "TokenChunker" else {}
        chunks = getattr(chonkie, kind)(chunk_size=size, **shared, **options).chunk(text)
        return [{"text": chunk.text, "start": chunk.start_index, "end": chunk.end_index} for chunk in chunks]

    return split


def build(variant: str) -> Subject:
    kind = {"token": "TokenChunker", "fast": "FastChunker"}.get(variant, "RecursiveChunker")
    options = {} if variant == "fast" else {"tokenizer": "word" if variant == "words" else "character"}
    return from_factory("chunking", VARIANTS[variant], make_split, kind, options)
