"""Read a scope page by page."""

from collections import Counter
from typing import TYPE_CHECKING

from conformance.contracts.values import Json
from conformance.engine.display import show
from conformance.suites.memory import calls, checks
from conformance.suites.memory.case import Pages
from conformance.suites.memory.holdings import Event, Item, departure_at

if TYPE_CHECKING:
    from conformance.suites.memory.model import Memories

_MOST_PAGES = 8


def play(model: "Memories", event: Event, step: Pages) -> Json:
    known = model.holdings
    if not calls.offers(model.store, "list_page", 3):
        return None
    model.saw(checks.PAGES)
    if not model.is_sound:  # what the scope holds may be in doubt
        return None
    left = Counter(held.item for held in known.seen_by(step.scope))
    total, offset = left.total(), 0
    limit = max(step.limit, total // _MOST_PAGES)
    size = min(limit, model.caps.page_limit or limit)
    while True:
        page = calls.items(model, "list_page", step.scope, limit, offset)
        if not model.all_known(event, "list_page", page):
            return {}
        if fault := _fault(page, left, range(min(size, total - offset), min(limit, total - offset) + 1)):
            words = f"of {total} items in {show(step.scope)}, the page at offset {offset} with limit {limit} {fault[1]}"
            model.note(departure_at(event, checks.paging, fault[0], words))
        if fault or not page:
            model.saw(checks.PAGED, total > limit)
            return {}
        offset += len(page)


def _fault(page: tuple[Item, ...], left: Counter[Item], sizes: range) -> tuple[str, str] | None:
    """It takes the page's items from those that are `left`."""
    for item in page:
        left[item] -= 1
        if left[item] < 0:
            return "repeated", f"gave {show(item.text, 80)} again"
    return None if len(page) in sizes else ("size", f"has {len(page)}")
