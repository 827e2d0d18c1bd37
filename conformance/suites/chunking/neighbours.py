"""Rules on how a chunker uses its size and overlap at every cut. Many lawful ones do not, so each is declared."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from conformance.contracts.chunking import ChunkerCaps, SizeUnit
from conformance.engine.check import Violation, check
from conformance.engine.display import show
from conformance.suites.chunking.case import Split
from conformance.suites.chunking.checks import overlap_bound, size_bound
from conformance.suites.chunking.ruler import length
from conformance.suites.chunking.trace import Chunks

SAME_LEVEL = "neighbours were whole pieces of one level"
ROOM = "a cut left room for an overlap"
_SEPARATORS = ("\n\n", "\n", " ")
_SPACED_WORD = re.compile(r" ?\S+")
# Each chunk costs a search of the whole text.
_MOST_CHUNKS = 200


class _Pair(NamedTuple):
    number: int
    start: int
    cut: int
    next_start: int
    end: int


@check(
    "chunking.packed",
    level="should",
    needs=SAME_LEVEL,
    after=(overlap_bound, size_bound),
    claimed=lambda caps: caps.packing == "greedy",
)
def packed(case: Split, trace: Chunks, caps: ChunkerCaps) -> None:
    """With `packing=greedy`, neighbours that fit one chunk are not kept apart, unless one is part of a longer piece."""
    for pair in _same_level(trace):
        if _fit_together(pair, trace):
            first, second = (show(text, 40) for text in trace.texts[pair.number : pair.number + 2])
            raise Violation(f"chunk {pair.number}, {first}, has room for the next, {second}", "kept-apart")


@check(
    "chunking.overlap-used",
    level="should",
    needs=ROOM,
    after=overlap_bound,
    claimed=lambda caps: caps.overlap == "some",
)
def overlap_used(case: Split, trace: Chunks, caps: ChunkerCaps) -> None:
    """With `overlap=some`, neighbours share text at a cut in or between plain words, if there is room for it."""
    for pair, kind in _with_room(trace):
        if pair.next_start >= pair.cut:
            raise Violation(
                f"chunk {pair.number}, {show(trace.texts[pair.number], 60)}, shares nothing with the next", kind
            )


def situations(trace: Chunks) -> Iterator[str]:
    if packed.claimed(trace.caps) and next(_same_level(trace), None):
        yield SAME_LEVEL
    if overlap_used.claimed(trace.caps) and next(_with_room(trace), None):
        yield ROOM


def _pairs(trace: Chunks) -> Iterator[_Pair]:
    """Those whose places are beyond doubt, since each chunk occurs once."""
    text, chunks = trace.case.text, trace.texts[:_MOST_CHUNKS]
    starts = [at if (at := text.find(chunk)) == text.rfind(chunk) and chunk.strip() else -1 for chunk in chunks]
    for index, (start, next_start) in enumerate(pairwise(starts)):
        pair = _Pair(index, start, start + len(chunks[index]), next_start, next_start + len(chunks[index + 1]))
        if 0 <= start < next_start and pair.cut < pair.end:
            yield pair


def _same_level(trace: Chunks) -> Iterator[_Pair]:
    """A piece that is too long is cut at finer separators, and its parts need not be joined to other pieces."""
    text, separators = trace.case.text, trace.caps.separators or _SEPARATORS
    for pair in _pairs(trace):
        start, cut, end = (_level(text, at, separators) for at in (pair.start, pair.cut, pair.end))
        # Counted one by one, the characters of a word have far more tokens or words than the word.
        if max(start, end) <= cut and not (
            trace.caps.size_unit in ("token", "word", "spaced") and cut == len(separators)
        ):
            yield pair


def _level(text: str, at: int, separators: tuple[str, ...]) -> int:
    """The rank of the coarsest separator that touches the whitespace at this place. The text's ends rank first."""
    start, end = _widened(text, at, at)
    if start == 0 or end == len(text):
        return 0
    touching = (text.find(mark, max(0, start - len(mark)), end + len(mark)) >= 0 for mark in separators)
    return next((rank for rank, touches in enumerate(touching) if touches), len(separators))


def _widened(text: str, start: int, end: int) -> tuple[int, int]:
    """With the whitespace on both sides, which the chunker may have counted before it trimmed."""
    return len(text[:start].rstrip()), len(text) - len(text[end:].lstrip())


def _fit_together(pair: _Pair, trace: Chunks) -> bool:
    case, caps = trace.case, trace.caps
    start, end = _widened(case.text, pair.start, pair.end)
    # A separator may have been dropped from either end.
    margin = max(map(len, caps.separators or _SEPARATORS))
    joined = case.text[max(0, start - margin) : end + margin]
    if caps.size_unit != "token":
        return trace.size(joined) <= case.size
    # Counts do not add up, so only a clear waste counts. The space that was trimmed from a chunk may cost a token,
    # and other whitespace one for each byte.
    blanks = length(_SPACED_WORD.sub("", joined), "byte")
    counts = (trace.size(text) + 1 for text in trace.texts[pair.number : pair.number + 2])
    return sum(counts) + blanks <= case.size * 2 / 3


def _with_room(trace: Chunks) -> Iterator[tuple[_Pair, str]]:
    """The piece before the cut fits the overlap, and with the piece after it, the size."""
    text = trace.case.text
    for pair in _pairs(trace):
        chunk, ahead = text[pair.start : pair.cut], text[pair.cut : pair.end + 1]
        if (chunk[-1] + ahead[0]).isalnum():
            kind, last, following = "in-a-word", chunk[-1], ahead[0]
        else:
            words = (chunk + ahead).strip(" ").split(" ")
            before, after = chunk.split(), text[pair.cut : pair.cut + trace.case.size + 2].split()
            if not all(map(str.isalnum, words)) or len(before) < 2 or not after:
                continue
            kind, last, following = "between-words", f" {before[-1]} ", f"{after[0]} "
        fits_overlap = _at_most(last, trace.caps.overlap_unit, trace) <= trace.overlap
        if fits_overlap and _at_most(last + following, trace.caps.size_unit, trace) <= trace.case.size:
            yield pair, kind


def _at_most(text: str, unit: SizeUnit, trace: Chunks) -> int:
    """No text has more tokens than bytes, but for the special ones and one that marks its start."""
    return length(text, "byte") + trace.special + 1 if unit == "token" else length(text, unit, trace.word)


RULES = (packed, overlap_used)
