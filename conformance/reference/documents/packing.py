"""Cut a text at the coarsest places that make its parts fit, then join neighbours while they fit."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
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


def pack(layout: Layout, fits: Callable[[str], bool]) -> Iterator[Passage]:
    text, changes = layout.text, sorted(layout.paths)
    levels = [sorted(layout.cuts[depth]) for depth in sorted(layout.cuts) if depth]

    def chunk(start: int, end: int) -> str:
        piece = _BLANK_LINES.sub("", text[start:end].rstrip())
        return piece if not start or text[start - 1] == "\n" else piece.lstrip()

    def ends(start: int, end: int, level: int) -> Iterator[int]:
        if level == len(levels) + len(_FINER) or fits(chunk(start, end)):
            yield end
            return
        if level < len(levels):
            cuts = levels[level][bisect_right(levels[level], start) : bisect_left(levels[level], end)]
        else:
            cuts = [found.end() for found in _FINER[level - len(levels)].finditer(text, start, end - 1)]
        for part in pairwise([start, *cuts, end]):
            yield from ends(*part, level + 1)

    def passage(start: int, end: int) -> Iterator[Passage]:
        if piece := chunk(start, end):
            spanned = changes[bisect_right(changes, start) - 1 : bisect_left(changes, end)]
            columns = zip(*(layout.paths[position] for position in spanned), strict=False)
            yield Passage(piece, tuple(titles[0] for titles in takewhile(lambda each: len(set(each)) == 1, columns)))

    for start, stop in pairwise(sorted({0, len(text), *layout.cuts[0]})):
        reached = start
        for end in ends(start, stop, 0):
            if not fits(chunk(start, end)):
                yield from passage(start, reached)
                start = reached
            reached = end
        yield from passage(start, stop)
