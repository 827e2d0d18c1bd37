"""Is there any way to lay these chunks on the text?

In text that repeats, the first occurrence of a chunk is often the wrong one. But every constraint between
neighbours is monotone: moving one chunk later never lets another move earlier. So if a placement exists there is
an earliest one, and it is found by pushing chunks later until nothing has to move.
"""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass

# Beyond this much pushing, the chunks get the benefit of the doubt.
_MIN_SWEEPS = 20
_MAX_STEPS = 500_000


@dataclass(frozen=True)
class Constraints:
    """Each function takes a chunk's start and end, and must not decrease when the chunk moves later."""

    # The earliest and the latest start of the next chunk. The end of the text counts as a last start.
    earliest: Callable[[int, int], int] = lambda start, end: start
    latest: Callable[[int, int], int] | None = None
    # The latest start of the first chunk.
    first: int = 0
    ends_advance: bool = False


def misfit(text: str, chunks: Sequence[str], rules: Constraints) -> int | None:
    """The index of a chunk that cannot be placed, or None if there is a placement."""
    found = place(text, chunks, rules)
    return found if isinstance(found, int) else None


def place(text: str, chunks: Sequence[str], rules: Constraints) -> list[int] | int:
    """The earliest start of each chunk, or the index of one that cannot be placed."""
    starts = [0] * len(chunks)
    for _ in range(max(_MIN_SWEEPS, _MAX_STEPS // (len(chunks) + 1))):
        if (stuck := _push_followers(text, chunks, starts, rules)) is not None:
            return stuck
        if rules.latest is None:
            break
        before = starts.copy()
        if (stuck := _pull_leaders(text, chunks, starts, rules.latest)) is not None:
            return stuck
        if (starts[0] if chunks else len(text)) > rules.first:
            return 0
        if starts == before:
            break
    return starts


def _push_followers(text: str, chunks: Sequence[str], starts: list[int], rules: Constraints) -> int | None:
    floor, end, earliest, advancing = 0, 0, rules.earliest, rules.ends_advance
    for index, chunk in enumerate(chunks):
        start = max(starts[index], floor, end + 1 - len(chunk) if advancing else 0)
        if not text.startswith(chunk, start) and (start := text.find(chunk, start)) < 0:
            return index
        starts[index], end = start, start + len(chunk)
        floor = max(start, earliest(start, end))
    return None


def _pull_leaders(text: str, chunks: Sequence[str], starts: list[int], latest: Callable[[int, int], int]) -> int | None:
    following = len(text)
    for index in reversed(range(len(chunks))):
        size, start = len(chunks[index]), starts[index]
        if latest(start, start + size) < following:
            places = range(len(text) - size + 1)
            least = bisect_left(places, following, lo=start, key=lambda at: latest(at, at + size))
            if (start := text.find(chunks[index], least)) < 0:
                return index
        starts[index] = following = start
    return None
