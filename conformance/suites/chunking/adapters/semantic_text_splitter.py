"""semantic-text-splitter. It documents the contract's defaults, and does not tell what it counts."""

from typing import Any

from conformance.suites.recognising import Recogniser, has


def split_with(make: Any, text: str, size: int, overlap: int) -> object:
    return [{"text": chunk, "start": start} for start, chunk in make(size, overlap).chunk_indices(text)]


RECOGNISERS = (Recogniser(has("chunk_indices"), split_with),)
