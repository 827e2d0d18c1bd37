"""Run a history, then ask again in new stores, to tell what caused a wrong answer."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from conformance.contracts.vectors import VectorCaps, VectorOpener
from conformance.suites.vectors import trace
from conformance.suites.vectors.case import (
    History,
)
from conformance.suites.vectors.client import Client, Refused
from conformance.suites.vectors.keys import with_plain_keys
from conformance.suites.vectors.session import Rebuild, Session
from conformance.suites.vectors.trace import Departure, Rule, Trace
from conformance.suites.vectors.writing import Undecided


def run(opener: VectorOpener, case: History, caps: VectorCaps) -> Trace:
    with _session(opener, case.dimension, caps) as session, suppress(Undecided):
        session.play(case)
    # Only now, since a subject need not keep two stores open at once.
    for rebuild in session.rebuilds.values():
        with _session(opener, case.dimension, caps) as fresh, suppress(Refused, Undecided):
            _compare(session, fresh, rebuild)
    departures = session.seen.departures
    blaming = [each for each in departures.values() if "unusual-key" in each.kind]
    if blaming and (plain := with_plain_keys(case)) != case:
        # A fault that stays under ordinary keys is not the key's.
        others = run(opener, plain, caps).departures
        for each in blaming:
            each.kind = others.get(each.rule, each).kind
    return session.seen


@contextmanager
def _session(opener: VectorOpener, dimension: int, caps: VectorCaps) -> Iterator[Session]:
    store = Client(opener, dimension, caps)
    try:
        yield Session(store, dimension, caps)
    except BaseException:
        with suppress(Exception):  # the first failure is the one to report
            store.close()
        raise
    store.close()


def _compare(first: Session, fresh: Session, rebuild: Rebuild) -> None:
    step, wrong, seen = rebuild.step, rebuild.departure, first.seen
    # Without the first store's choices, the same wrong answer could pass for a lawful one.
    fresh.filtering.choices.update({question: dict(made) for question, made in first.filtering.choices.items()})
    try:
        fresh.load(step.collection, rebuild.records)
        fresh.read(step)
    except Departure as now:
        if not wrong and now.rule is Rule.AFRESH:
            words = f"in a store built afresh from the same records, {now}"
            seen.departures.setdefault(Rule.AFRESH, Departure(Rule.AFRESH, "changed", words))
    else:
        if wrong:
            words = f"{wrong}; a new store that is given only this collection's records answers rightly"
            seen.departures[wrong.rule] = Departure(wrong.rule, f"{wrong.kind}-unless-rebuilt", words)
    if not wrong:
        seen.situations.add(trace.REBUILT)
