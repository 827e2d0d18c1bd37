"""A store that was edited should score its hits as a new one with the same items does."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from conformance.contracts.values import Foreign
from conformance.engine.calling import ask, expect
from conformance.engine.display import show

# Scores may fade with the seconds, or be summed in another order.
_TOLERANCE = 1e-3
# For each scope and query, each hit's score by its text.
Scores = dict[tuple[str, str], dict[str, float]]


class _Hit(Foreign):
    text: str
    score: Any = None


def scores_of(store: object, texts: Mapping[str, Sequence[str]]) -> Scores:
    """Empty for a store that gives no scores."""
    scores: Scores = {}
    for scope, query in [(scope, text) for scope, held in texts.items() for text in held if len(text) < 100][:3]:
        hits = expect(ask(store, "search", scope, query), tuple[_Hit, ...], "search")
        scored = {hit.text: float(hit.score) for hit in hits if hasattr(hit.score, "__float__")}
        if hits and not scored:
            return {}
        scores[scope, query] = scored
    return scores if any(scores.values()) else {}


def difference(edited: Scores, open_store: Callable[[], object], texts: Mapping[str, Sequence[str]]) -> str | None:
    def rebuilt(order: int) -> Scores:
        store, items = open_store(), [(scope, text) for scope, held in texts.items() for text in held]
        for number, (scope, text) in enumerate(items[::order]):
            ask(store, "put", scope, f"k{number}", text, {})
        return scores_of(store, texts)

    words = _differs(edited, fresh := rebuilt(1))
    # If two new stores disagree, its scores depend on order or on chance, and tell nothing.
    return words if words and not _differs(fresh, rebuilt(-1)) else None


def _differs(one: Scores, other: Scores) -> str | None:
    for (scope, query), hits in one.items():
        for text, score in hits.items():
            fresh = other.get((scope, query), {}).get(text, score)
            if not math.isclose(score, fresh, rel_tol=_TOLERANCE, abs_tol=1e-6):
                return (
                    f"a search in {show(scope)} for {show(query)} scores {show(text, 80)} {score:.4g}; "
                    f"a new store with the same items scores it {fresh:.4g}"
                )
    return None
