"""Cut a text at the coarsest places that make its parts fit, then join neighbours while they fit."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import reduce
from itertools import pairwise, takewhile

from conformance.contracts.documents import Passage

_BLANK_LINES = re.compile(r"\A\s*\n")
# Within a block: after a line, a sentence, a word, a character.
_FINER = tuple(map(re.compile, (r"\n", r"[.!?]\s+|[。！？]", r"(?<=\S)\s+", r"(?s).")))


@dataclass
class Layout:
    """A document's text, with the positions of its structure."""

    text: str
    # Where blocks start, by their depth. At depth 0 a section starts, which no chunk crosses.
    cuts: defaultdict[int, set[int]] = field(default_factory=lambda: defaultdict(set))
    # The titles that hold from each position on.
    paths: dict[int, tuple[str, ...]] = field(default_factory=lambda: {0: ()})
    _open: list[tuple[int, str]] = field(default_factory=list)

    def heading(self, position: int, level: int, title: str) -> None:
        self._open = [*(each for each in self._open if each[0] < level), (level, title)]
        self.cuts[0].add(position)
        self.paths[position] = tuple(title for _, title in self._open if title)


def _common(one: tuple[str, ...], other: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(title for title, _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))


def pack(layout: Layout, fits: Callable[[str], bool]) -> Iterator[Passage]:
    text, changes = layout.text, sorted(layout.paths)
    levels = [sorted(layout.cuts[depth]) for depth in sorted(layout.cuts) if depth]
    finest = len(levels) + len(_FINER)

    def chunk(start: int, end: int) -> str:
        if not (piece := text[start:end].rstrip())[:1].isspace():
            return piece
        return _BLANK_LINES.sub("", piece) if not start or text[start - 1] == "\n" else piece.lstrip()

    def cuts_at(level: int, start: int, end: int) -> list[int]:
        if level < len(levels):
            return levels[level][bisect_right(levels[level], start) : bisect_left(levels[level], end)]
        return [found.end() for found in _FINER[level - len(levels)].finditer(text, start, end - 1)]

    def ends(start: int, end: int, first: int) -> list[int]:
        if first < finest and not fits(chunk(start, end)):
            for level in range(first, finest):
                if cuts := cuts_at(level, start, end):
                    return [each for part in pairwise([start, *cuts, end]) for each in ends(*part, level + 1)]
        return [end]

    def passage(start: int, end: int) -> Iterator[Passage]:
        if piece := chunk(start, end):
            spanned = changes[bisect_right(changes, start) - 1 : bisect_left(changes, end)]
            yield Passage(piece, reduce(_common, map(layout.paths.__getitem__, spanned)))

    for start, stop in pairwise(sorted({0, len(text), *layout.cuts[0]})):
        reached = start
        for end in ends(start, stop, 0):
            if not fits(chunk(start, end)):
                yield from passage(start, reached)
                start = reached
            reached = end
        yield from passage(start, stop)
