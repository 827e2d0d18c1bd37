"""semchunk's `Chunker`, which takes the overlap with each call. It documents the contract's defaults."""

import inspect
from collections.abc import Callable
from itertools import chain
from typing import Any

from conformance.suites.recognising import is_a
from conformance.suites.splitter_calls import Call, Splitter


def split_with(make: Any, text: str, size: int, overlap: int) -> object:
    chunks, offsets = make(size, overlap)(text, offsets=True, overlap=overlap)
    return [{"text": chunk, "start": start, "end": end} for chunk, (start, end) in zip(chunks, offsets, strict=False)]


def calls(chunker: Any, size: int, overlap: int) -> dict[str, Call]:
    return {"__call__": Call(lambda texts: chain.from_iterable(chunker(texts, overlap=overlap)))}


def length_of(chunker: Any) -> Callable[[str], int] | None:
    """Without the shortcut that stops counting at this chunker's size."""
    count: Callable[[str], int] = inspect.unwrap(chunker.token_counter)
    inner = inspect.getclosurevars(count).nonlocals if inspect.isfunction(count) else {}
    return inner.get("original_token_counter") or count


RECOGNISERS = (Splitter(is_a("semchunk", "Chunker"), split_with, length=length_of, calls=calls),)
