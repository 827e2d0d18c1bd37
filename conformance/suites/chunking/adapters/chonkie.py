"""Chonkie's chunkers."""

import asyncio
from collections.abc import Callable
from itertools import chain
from typing import Any

from conformance.suites.recognising import has, is_a
from conformance.suites.splitter_calls import Call, Splitter, counts_characters


def split_with(make: Any, text: str, size: int, overlap: int) -> object:
    chunks = make(size, overlap).chunk(text)
    return [{"text": chunk.text, "start": chunk.start_index, "end": chunk.end_index} for chunk in chunks]


def calls(chunker: Any, *sizes: int) -> dict[str, Call]:
    def read(chunk: Any) -> dict[str, Any]:
        return {"text": chunk.text, "start": chunk.start_index}

    def by_document(split: Any) -> Call:
        """It puts the chunks into the document that it is given, so that is no argument to be left alone."""

        def send(given: list[Any]) -> list[Any]:
            from chonkie import Document

            return [chunk for text, each in given for chunk in split(Document(content=text, metadata=each)).chunks]

        return Call(send, lambda chunk: {**read(chunk), "metadata": chunk.metadata}, lambda *pair: pair)

    return {
        "chunk_batch": Call(lambda texts: chain(*chunker.chunk_batch(texts)), read),
        "achunk": Call(lambda texts: chain(*(asyncio.run(chunker.achunk(text)) for text in texts)), read),
        "achunk_batch": Call(lambda texts: chain(*asyncio.run(chunker.achunk_batch(texts))), read),
        "chunk_document": by_document(lambda each: chunker.chunk_document(each)),
        "achunk_document": by_document(lambda each: asyncio.run(chunker.achunk_document(each))),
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
    Splitter(is_a("chonkie", "TokenChunker"), split_with, _windows, length_of, calls),
    # Its size is in bytes, though its offsets are in characters.
    Splitter(
        is_a("chonkie", "FastChunker"), split_with, lambda _: {"overlap": "none", "size_unit": "byte"}, calls=calls
    ),
    Splitter(is_a("chonkie", "BaseChunker"), split_with, _overlap, length_of, calls),
    Splitter(has("chunk"), split_with, length=length_of, calls=calls),
)
