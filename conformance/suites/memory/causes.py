"""Tell a leak from what only looks like its cause, by playing the steps again without that."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from conformance.stateful.model import Fresh
from conformance.stateful.trace import Departure
from conformance.suites.memory import checks
from conformance.suites.memory.case import WILDCARD, Steps, Write

if TYPE_CHECKING:
    from conformance.suites.memory.model import Memories


def explain(model: "Memories", fresh: Fresh[Steps]) -> None:
    case, found = model.case, model.trace.departures
    if (moved := found.get(checks.no_move.id)) and moved.kind == "copy":
        # An item that shows in the other scope without the metadata too was not moved by it.
        steps = [replace(step, claims=None) if isinstance(step, Write) else step for step in case.steps]
        with fresh(case) as plain:
            if checks.read_isolation.id in plain.play(steps).trace.departures:
                del found[checks.no_move.id]
                model.note(Departure(checks.read_isolation, "list", str(moved)))
    if starred := found.get(checks.wildcard.id):
        # What any other name does too is no wildcard's doing.
        rule = checks.read_isolation if starred.kind == "reads" else checks.write_isolation
        steps = [replace(step, scope="star") if step.scope.strip() == WILDCARD else step for step in case.steps]
        with fresh(replace(case, steps=tuple(steps))) as plain:
            if leak := plain.play(steps).trace.departures.get(rule.id):
                del found[checks.wildcard.id]
                model.note(Departure(rule, leak.kind, str(starred)))
