"""How a chunker changed, in words."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from operator import mul
from statistics import median_high

from conformance.contracts.values import Json

_FRACTIONS = {2: "half", 3: "a third of", 4: "a quarter of", 5: "a fifth of", 10: "a tenth of"}
# Neighbours may share this much by chance.
_CHANCE = 0.02


@dataclass
class Shape:
    """What the chunks of some texts are like."""

    # In characters. The last chunk of a text that was cut holds what is left over, and is not among them.
    sizes: list[int] = field(default_factory=list)
    # At each cut, the part of the chunk before it that the next repeats.
    shares: list[float] = field(default_factory=list)
    # Characters in all, without those that a chunk repeats.
    total: int = 0

    def add(self, sizes: Sequence[int], shares: Iterable[float]) -> None:
        shares = list(shares)
        self.sizes += sizes[:-1] or sizes
        self.shares += shares
        self.total += sum(sizes) - round(sum(map(mul, sizes, shares)))


def in_words(was: Shape, now: Shape) -> list[str]:
    words = [*_size(was, now), *_overlap(was, now)]
    if not words and now.total < 0.9 * was.total:
        return [f"text is missing: the chunks cover {now.total:,} characters; before, {was.total:,}"]
    return words


def of_reports(was: Json, now: Json) -> list[str]:
    """For the snapshots of one fixed case, if they hold chunks."""
    old, new = _observed(was), _observed(now)
    if not (_has_chunks(old) and _has_chunks(new)):
        return []
    if old.get("cleaned") != new.get("cleaned"):
        return [f"clean changed: it {_leaves(new)}; before, it {_leaves(old)}"]
    if old.get("cleanedBy") == "split" != new.get("cleanedBy"):
        return ["split no longer cleans the text itself"]
    return in_words(_shape(old), _shape(new))


def of_versions(was: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    return [f"{name} went from {old} to {now[name]}" for name, old in was.items() if now.get(name, old) != old]


def _size(was: Shape, now: Shape) -> Iterator[str]:
    old, new = (median_high(each.sizes or [0]) for each in (was, now))
    if not (old and new) or 0.85 < new / old < 1.15:
        return
    named = (words for parts, words in _FRACTIONS.items() if abs(new * parts / old - 1) < 0.12)
    much = f"{new / old:.{new < 3 * old:d}f} times" if new > old else next(named, f"{new / old:.0%} of")
    yield f"the chunks are {much} the size: about {new:,} characters, and were {old:,}"


def _overlap(was: Shape, now: Shape) -> Iterator[str]:
    if not (was.shares and now.shares):
        return
    old, new = median_high(was.shares), median_high(now.shares)
    if old > _CHANCE and new * 8 < min(old, 8 * _CHANCE):
        yield f"the overlap is gone: neighbours shared about {old:.0%} of a chunk"
    elif max(old, new) > max(_CHANCE, 1.4 * min(old, new)):
        yield f"neighbours share about {new:.0%} of a chunk, and shared {old:.0%}"


def _observed(report: Json) -> Json:
    return report.get("observed") if isinstance(report, dict) else None


def _has_chunks(observed: Json) -> bool:
    chunks = observed.get("chunks") if isinstance(observed, dict) else None
    return isinstance(chunks, list) and all(isinstance(at, dict) and isinstance(at.get("text"), str) for at in chunks)


def _leaves(observed: Json) -> str:
    text = observed.get("cleaned")
    return f"leaves {len(text):,} characters" if isinstance(text, str) else "leaves the text as it is"


def _shape(observed: Json) -> Shape:
    texts, shape = [chunk["text"] for chunk in observed["chunks"] if chunk["text"]], Shape()
    shape.add(list(map(len, texts)), (_shared(before, after) / len(before) for before, after in pairwise(texts)))
    return shape


def _shared(before: str, after: str) -> int:
    return next((size for size in range(min(len(before), len(after)), 1, -1) if before.endswith(after[:size])), 0)
