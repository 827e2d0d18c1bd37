"""Ask again in new stores, to tell what caused a wrong answer."""

from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from conformance.contracts.vectors import Operator
from conformance.stateful.model import Fresh, Undecided
from conformance.stateful.refusals import Refused
from conformance.stateful.trace import Departure
from conformance.suites.vectors import checks, situations
from conformance.suites.vectors.case import LISTING, Filter, History, Item, Record, Search, Upsert, Where
from conformance.suites.vectors.keys import with_plain_keys

if TYPE_CHECKING:
    from conformance.suites.vectors.model import Collections


class Rebuild(NamedTuple):
    """A question to put to a new store that is given only these records."""

    step: Search | Filter
    records: list[Record]
    # How the first store's answer was wrong, if it was.
    departure: Departure | None


def explain(first: "Collections", fresh: Fresh[History]) -> None:
    for rebuild in first.rebuilds.values():
        with fresh(first.case) as other, suppress(Refused, Undecided):
            _compare(first, other, rebuild)
    for rule, operator in first.filtering.picked_nothing.items():
        if wrong := first.trace.departures.get(rule):
            # An operator that the store does not know is one fault, whatever the values were.
            with fresh(probe := _plainest(operator)) as other:
                if other.play(probe.steps).filtering.picked_nothing:
                    del first.trace.departures[rule]
                    first.note(Departure(checks.filters, "picks-nothing", str(wrong)))
    blaming = [each for each in first.trace.departures.values() if "unusual-key" in each.kind]
    if blaming and (plain := with_plain_keys(first.case)) != first.case:
        # A fault that stays under ordinary keys is not the key's.
        with fresh(plain) as other:
            other.play(plain.steps)
        explain(other, fresh)
        for each in blaming:
            each.kind = other.trace.departures.get(each.rule.id, each).kind


def _plainest(operator: Operator) -> History:
    items = tuple(Item(name, metadata={"n": number}) for number, name in enumerate("abc", 1))
    return History((Upsert(items), Filter(Where(operator, "n", (2,) if operator in LISTING else 2))))


def _compare(first: "Collections", fresh: "Collections", rebuild: Rebuild) -> None:
    step, wrong = rebuild.step, rebuild.departure
    # Without the first store's choices, the same wrong answer could pass for a lawful one.
    fresh.filtering.choices.update({question: dict(made) for question, made in first.filtering.choices.items()})
    try:
        fresh.load(step.collection, rebuild.records)
        fresh.read(step)
    except Departure as now:
        if not wrong and now.rule is checks.afresh:
            first.note(Departure(checks.afresh, "changed", f"in a store built afresh from the same records, {now}"))
    else:
        if wrong:
            words = f"{wrong}; a new store that is given only this collection's records answers rightly"
            first.trace.departures[wrong.rule.id] = Departure(wrong.rule, f"{wrong.kind}-unless-rebuilt", words)
    first.saw(situations.REBUILT, not wrong)
