"""A store's own list of its scopes."""

from typing import TYPE_CHECKING

from conformance.engine.display import show
from conformance.stateful.trace import Departure
from conformance.suites.memory import calls, checks, grounds
from conformance.suites.memory.case import Fill, Rank, Write

if TYPE_CHECKING:
    from conformance.suites.memory.model import Memories


def judge_listed(model: "Memories") -> None:
    """A scope that was emptied may stay, and so may a parent. Other names than the case's may be another client's."""
    if not calls.offers(model.store, "list_scopes", 0):
        return
    model.saw(checks.LISTS_SCOPES)
    finished = model.event and model.event.number == len(model.case.steps) - 1
    if not finished or not model.is_sound:
        return
    known = model.holdings
    listed = {known.same(name) for name in model.store.items(str, "list_scopes")}
    written = [step.scope for step in model.case.steps if isinstance(step, Write | Fill | Rank)]
    written += [scope for scope in model.case.scopes if not grounds.is_plain(scope)]  # a write tried each of these
    holders = {known.same(held.scope) for held in known.held.values()}
    for scope in model.scopes:
        if not any(known.sees(scope, each) for each in written):
            model.saw(checks.UNWRITTEN)
            if known.same(scope) in listed:
                model.note(Departure(checks.scope_list, "unwritten", f"{show(scope)} is listed, but was never written"))
        elif known.same(scope) in holders - listed:
            model.note(Departure(checks.scope_list, "missing", f"{show(scope)} holds an item, but is not listed"))
