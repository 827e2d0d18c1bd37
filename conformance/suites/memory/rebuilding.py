"""A store that was edited should score its hits as a new one with the same items does."""

import math
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any

from conformance.contracts.values import Foreign
from conformance.engine.display import show
from conformance.stateful.store import Store
from conformance.stateful.trace import Trace
from conformance.suites.memory.case import AnyStep, Clear, Delete, Fill, Update, Write
from conformance.suites.memory.holdings import Holdings

# Scores may fade with the seconds, or be summed in another order.
_TOLERANCE = 1e-3
# For each scope and query, each hit's score by its text.
Scores = dict[tuple[str, str], dict[str, float]]


class _Hit(Foreign):
    text: str
    score: Any = None


def is_comparable(steps: Sequence[AnyStep], trace: Trace, holdings: Holdings) -> bool:
    """Whether the store was edited, and plain puts can give a new one just the same items."""
    plain = not any(isinstance(step, Fill) or (isinstance(step, Write) and step.options(0)) for step in steps)
    edited = any(isinstance(step, Update | Delete | Clear) for step in steps)
    items = [held.item for held in holdings.held.values()]
    sound = not (trace.refusal or holdings.foreign or holdings.is_full_page(items))
    # A store may take equal texts of one scope for one item.
    return plain and edited and sound and len({item.text for item in items}) == len(items)


def scores_of(store: Store, holdings: Holdings) -> Scores:
    """Empty for a store that gives no scores."""
    scores: Scores = {}
    for held in [held for held in holdings.held.values() if len(held.item.text) < 100][:3]:
        hits = store.items(_Hit, "search", held.scope, held.item.text)
        scored = {hit.text: float(hit.score) for hit in hits if hasattr(hit.score, "__float__")}
        if hits and not scored:
            return {}
        scores[held.scope, held.item.text] = scored
    return scores if any(scores.values()) else {}


def difference(edited: Scores, fresh: Callable[[], AbstractContextManager[Any]], holdings: Holdings) -> str | None:
    def rebuilt(order: int) -> Scores:
        with fresh() as model:
            for number, held in enumerate(list(holdings.held.values())[::order]):
                model.store.ask("put", held.scope, f"k{number}", held.item.text, {})
            return scores_of(model.store, holdings)

    words = _differs(edited, new := rebuilt(1))
    # If two new stores disagree, its scores depend on order or on chance, and tell nothing.
    return words if words and not _differs(new, rebuilt(-1)) else None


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
