"""The libraries' splitters as chunkers. `make(size, overlap)` gives the splitter."""

from collections.abc import Callable
from typing import Any

# A library's calls by name. Each takes texts and their metadata, and gives a dict for each chunk.
Calls = dict[str, Callable[[list[str], list[Any]], list[dict[str, Any]]]]

# Escaped, since scripts copy it.
_SAMPLE = "The harbour  office opens at six.\n\nna\xefve \u65e5\u672c\u8a9e \U0001f600"


def split_by(
    calls: Any, make: Any, name: str, texts: list[str], metadata: list[Any], size: int, overlap: int
) -> object:
    return calls(make(size, overlap))[name](texts, metadata)


def counts_characters(length: Callable[[str], int] | None) -> bool:
    return length is None or length(_SAMPLE) == len(_SAMPLE)
