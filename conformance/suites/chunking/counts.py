"""The token counts that the checks need. Counts do not add up, so each is observed on the very text that it is for."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from conformance.suites.tokens import Counter

# Taking a character off a text saves at most a token for each of its bytes, and a few more where a word merges anew.
_PER_CHARACTER, _PER_MERGE = 4, 8
# How many chunks may follow a chunk while they lie inside it.
_MOST_NESTED = 8


@dataclass(frozen=True)
class Counts:
    """Each is keyed by a chunk's text."""

    tokens: Mapping[str, int] = field(default_factory=dict)
    # The most characters of its end that the next chunk repeats within the overlap.
    reach: Mapping[str, int] = field(default_factory=dict)
    # The most characters of its start that it repeats within the overlap.
    repeats: Mapping[str, int] = field(default_factory=dict)


def observe(count: Counter, chunks: Sequence[str], overlap: int | None, others: Sequence[str]) -> Counts:
    """`overlap` is None unless it is in tokens. `others` are further texts to count."""
    count = functools.cache(count)
    tokens = {text: count(text) for chunk in chunks for text in (chunk, _lone_character(chunk) or chunk)}
    tokens |= {text: count(text) for text in ("", *others)}
    reach, repeats = dict.fromkeys(chunks, 0), dict.fromkeys(chunks, 0)
    if overlap is not None:
        for before, after in _neighbours([chunk for chunk in chunks if chunk]):
            shared = longest_shared(before, after, functools.partial(_excess, count, overlap, before))
            reach[before], repeats[after] = max(reach[before], shared), max(repeats[after], shared)
    return Counts(tokens, reach, repeats)


def is_indivisible(chunk: str, counts: Counts) -> bool:
    """It is one character, or one with whitespace that costs nothing."""
    lone = _lone_character(chunk)
    return len(chunk) <= 1 or (bool(lone) and counts.tokens[chunk] <= counts.tokens[lone])


def _lone_character(chunk: str) -> str:
    return bare if len(bare := chunk.strip()) == 1 else ""


def _neighbours(chunks: Sequence[str]) -> list[tuple[str, str]]:
    pairs: dict[tuple[str, str], None] = {}
    for index, before in enumerate(chunks):
        for after in chunks[index + 1 : index + 1 + _MOST_NESTED]:
            pairs[before, after] = None
            if after not in before:
                break
    return list(pairs)


def longest_shared(before: str, after: str, excess: Callable[[int], int] = lambda at: 0) -> int:
    """A longer text may have fewer tokens, so bisection could miss it. This goes from the longest down."""
    at = before.find(after[0])
    while at >= 0:
        step = 1
        if after.startswith(before[at : at + len(after)]):
            if (over := excess(at)) <= 0:
                return len(before) - at
            step = max(1, (over - _PER_MERGE) // _PER_CHARACTER)
        at = before.find(after[0], at + step)
    return 0


def _excess(count: Counter, overlap: int, chunk: str, at: int) -> int:
    """By how many tokens the chunk's end exceeds the overlap, on the reading that is best for the chunker.

    It may have counted that text alone, with the space that it then trimmed, or where it stood in the chunk.
    Special tokens are added to a whole chunk, and are no part of what two share.
    """
    alone = count(chunk[at:]) - count("")
    if alone <= overlap or not overlap:
        return alone - overlap
    # A space belongs to the token that follows it, and would be one more if it were left at the end.
    in_place = count(chunk) - count(chunk[:at].removesuffix(" "))
    return min(alone, count(f" {chunk[at:]}") - count(""), in_place) - overlap
