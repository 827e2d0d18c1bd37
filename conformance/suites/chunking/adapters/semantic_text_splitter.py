"""semantic-text-splitter. It documents the contract's defaults, and does not tell what it counts."""

from typing import Any

from conformance.suites.chunking.adapters import Calls
from conformance.suites.recognising import Recogniser, has


def split_with(make: Any, text: str, size: int, overlap: int) -> object:
    return [{"text": chunk, "start": start} for start, chunk in make(size, overlap).chunk_indices(text)]


def calls(splitter: Any) -> Calls:
    return {
        "chunks": lambda texts, _: [{"text": chunk} for text in texts for chunk in splitter.chunks(text)],
        "chunk_all": lambda texts, _: [{"text": chunk} for chunks in splitter.chunk_all(texts) for chunk in chunks],
        "chunk_all_indices": lambda texts, _: [
            {"text": chunk, "start": start} for chunks in splitter.chunk_all_indices(texts) for start, chunk in chunks
        ],
    }


RECOGNISERS = (Recogniser(has("chunk_indices"), split_with),)
