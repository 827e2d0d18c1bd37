"""The libraries' splitters as chunkers. `make(size, overlap)` gives the splitter."""

from collections.abc import Callable

_SAMPLE = "The harbour  office opens at six.\n\nnaïve 日本語 😀"


def counts_characters(length: Callable[[str], int] | None) -> bool:
    return length is None or length(_SAMPLE) == len(_SAMPLE)
