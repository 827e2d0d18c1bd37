"""Chonkie's chunkers."""

from collections.abc import Callable
from typing import Any

from conformance.suites.chunking.adapters import counts_characters
from conformance.suites.recognising import Recogniser, has, is_a


def split_with(make: Any, text: str, size: int, overlap: int) -> object:
    chunks = make(size, overlap).chunk(text)
    return [{"text": chunk.text, "start": chunk.start_index, "end": chunk.end_index} for chunk in chunks]


def length_of(chunker: Any) -> Callable[[str], int] | None:
    return getattr(getattr(chunker, "tokenizer", None), "count_tokens", None)


def _windows(chunker: Any) -> dict[str, object]:
    """Each window has a fixed number of tokens. Counted again, it keeps that number only if they are characters."""
    plain = type(chunker).__name__ == "TokenChunker" and counts_characters(length_of(chunker))
    return {"overlap": "exact", "windows": "full"} if plain else {}


def _overlap(chunker: Any) -> dict[str, object]:
    return {} if hasattr(chunker, "chunk_overlap") else {"overlap": "none"}


RECOGNISERS = (
    Recogniser(is_a("chonkie", "TokenChunker"), split_with, _windows, length_of),
    # Its size is in bytes, though its offsets are in characters.
    Recogniser(is_a("chonkie", "FastChunker"), split_with, lambda _: {"overlap": "none", "size_unit": "byte"}),
    Recogniser(is_a("chonkie", "BaseChunker"), split_with, _overlap, length_of),
    Recogniser(has("chunk"), split_with, length=length_of),
)
