"""semantic-text-splitter. It documents the contract's defaults, and does not tell what it counts."""

from itertools import chain
from typing import Any

from conformance.suites.recognising import has
from conformance.suites.splitter_calls import Call, Splitter


def split_with(make: Any, text: str, size: int, overlap: int) -> object:
    return [{"text": chunk, "start": start} for start, chunk in make(size, overlap).chunk_indices(text)]


def calls(splitter: Any, *sizes: int) -> dict[str, Call]:
    return {
        "chunks": Call(lambda texts: chain(*map(splitter.chunks, texts))),
        "chunk_all": Call(lambda texts: chain(*splitter.chunk_all(texts))),
        "chunk_all_indices": Call(
            lambda texts: chain(*splitter.chunk_all_indices(texts)), lambda pair: {"text": pair[1], "start": pair[0]}
        ),
    }


RECOGNISERS = (Splitter(has("chunk_indices"), split_with, calls=calls),)
