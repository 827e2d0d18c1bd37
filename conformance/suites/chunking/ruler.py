"""Measuring a text in a subject's units. Positions are code point indexes; every query takes logarithmic time."""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

from conformance.contracts.chunking import SizeUnit

# Whatever Python, Rust or JavaScript would trim.
_BLANK = r"[\s\ufeff]"
_BLANKS = re.compile(f"{_BLANK}+")
_FEW_BLANKS = re.compile(f"{_BLANK}{{0,64}}")
_MANY_BLANKS = re.compile(f"{_BLANK}{{64,}}")
# A run of non-whitespace, as each of the three has it.
PYTHON_WORD = re.compile(r"\S+")
RUST_WORD = re.compile(r"[\S\x1c-\x1f]+")
JAVASCRIPT_WORD = re.compile(r"(?:[^\s\ufeff]|[\x1c-\x1f\x85])+")
_SPACED_WORD = re.compile("[^ ]+ ?| ")
# The characters from which each is one unit wider.
_WIDER = {"byte": "\x80\u0800\U00010000", "utf16": "\U00010000"}
UNIT_NAMES = {
    "codepoint": "character",
    "byte": "byte",
    "utf16": "UTF-16 unit",
    "word": "word",
    "spaced": "word",
    "token": "token",
}


def length(text: str, unit: SizeUnit, word: re.Pattern[str] = PYTHON_WORD) -> int:
    assert unit != "token", "tokens are observed, and kept in the trace"
    if unit == "word":
        return len(word.findall(text))
    if unit == "spaced":
        return text[:-1].count(" ") + bool(text)
    if unit == "codepoint" or text.isascii():
        return len(text)
    if unit == "byte":
        return len(text.encode("utf-8", "surrogatepass"))
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def without_blanks(text: str) -> str:
    return _BLANKS.sub("", text)


class Blanks:
    def __init__(self, text: str) -> None:
        self.text = text

    def skip(self, position: int) -> int:
        """The first position from here on that is not whitespace."""
        few = _FEW_BLANKS.match(self.text, position)
        assert few
        if few.end() - position < 64:
            return few.end()
        return self._long_ends[bisect_right(self._long_ends, position)]

    @cached_property
    def _long_ends(self) -> list[int]:
        return [run.end() for run in _MANY_BLANKS.finditer(self.text)]


class Ruler:
    """The text as a row of units, each with a start and an end."""

    def __init__(self, text: str, unit: SizeUnit, word: re.Pattern[str] = PYTHON_WORD) -> None:
        self._size = len(text)
        self._offsets: Sequence[int] = range(len(text) + 1)
        self._words: tuple[list[int], list[int]] | None = None
        # Each character is one unit, which is usual, and needs no search.
        self._even = False
        if pattern := {"word": word, "spaced": _SPACED_WORD}.get(unit):
            spans = [found.span() for found in pattern.finditer(text)]
            self._words = [start for start, _ in spans], [end for _, end in spans]
        elif length(text, unit) != len(text):
            widths = {character: 1 + bisect_right(_WIDER[unit], character) for character in set(text)}
            self._offsets = array("q", accumulate(map(widths.__getitem__, text), initial=0))
        else:
            self._even = True
        self.total = len(self._words[0]) if self._words else self._offsets[-1]

    def back(self, end: int, units: int) -> int:
        """The earliest position from which there are at most this many units up to `end`."""
        if self._even:
            return end - units if end > units else 0
        if self._words:
            starts, ends = self._words
            before = bisect_left(starts, end) - units
            return min(end, ends[before - 1]) if before > 0 else 0
        return bisect_left(self._offsets, self._offsets[end] - units)

    def forward(self, start: int, units: int) -> int:
        """The latest position up to which there are at most this many units from `start`."""
        if self._even:
            return min(start + units, self._size)
        if self._words:
            starts, ends = self._words
            beyond = bisect_right(ends, start) + units
            return starts[beyond] if beyond < len(starts) else self._size
        return bisect_right(self._offsets, self._offsets[start] + units) - 1

    def position(self, offset: int, *, end: bool = False) -> int:
        """The position for an offset in this unit, kept within the text."""
        offset = 0 if offset < 0 else self.total if offset > self.total else offset
        if self._even:
            return offset
        if self._words:
            starts, ends = self._words
            return (
                (ends[offset - 1] if offset else 0) if end else starts[offset] if offset < len(starts) else self._size
            )
        return bisect_left(self._offsets, offset)

    def offset(self, position: int) -> int:
        return bisect_left(self._words[0], position) if self._words else self._offsets[position]

    def inside_character(self, offset: int) -> bool:
        if self._even or self._words:
            return False
        return 0 < offset < self.total and self._offsets[self.position(offset)] != offset
