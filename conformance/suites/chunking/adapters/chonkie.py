"""Chonkie's chunkers."""

import asyncio
from collections.abc import Callable
from typing import Any

from conformance.suites.chunking.adapters import Calls, counts_characters
from conformance.suites.recognising import Recogniser, has, is_a


def split_with(make: Any, text: str, size: int, overlap: int) -> object:
    chunks = make(size, overlap).chunk(text)
    return [{"text": chunk.text, "start": chunk.start_index, "end": chunk.end_index} for chunk in chunks]


def calls(chunker: Any) -> Calls:
    def rows(batches: Any) -> list[dict[str, Any]]:
        return [{"text": chunk.text, "start": chunk.start_index} for chunks in batches for chunk in chunks]

    def documents(split: Any, texts: list[str], metadata: list[Any]) -> list[dict[str, Any]]:
        from chonkie import Document

        parts = (split(Document(content=text, metadata=each)) for text, each in zip(texts, metadata, strict=True))
        return [
            {"text": at.text, "start": at.start_index, "metadata": at.metadata} for part in parts for at in part.chunks
        ]

    return {
        "chunk_batch": lambda texts, _: rows(chunker.chunk_batch(texts)),
        "achunk": lambda texts, _: rows(asyncio.run(chunker.achunk(text)) for text in texts),
        "achunk_batch": lambda texts, _: rows(asyncio.run(chunker.achunk_batch(texts))),
        "chunk_document": lambda *given: documents(chunker.chunk_document, *given),
        "achunk_document": lambda *given: documents(lambda each: asyncio.run(chunker.achunk_document(each)), *given),
    }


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
