"""Find out which capabilities describe a subject, for `init --subject`."""

import math
from functools import partial

from conformance.contracts.values import Json, JsonObject
from conformance.engine.campaign import Campaign
from conformance.engine.errors import UsageError
from conformance.engine.habits import Reading
from conformance.runner import habits
from conformance.runner.run import searches
from conformance.runner.session import Session, SuiteRun
from conformance.runner.settings import Settings

_SEED = 1
# The fewest for each value of a capability.
_CASES = 60
_MOST_MISFIT = 0.15


def observe(settings: Settings) -> dict[str, JsonObject]:
    """For each suite, the units and directions that fit best, and the stronger promises that it nearly always keeps."""
    with Session(settings) as session:
        return {name: _observe(session, name) for name in session.suite_names()}


def _observe(session: Session, name: str) -> JsonObject:
    suite, declared, seen = session.tester(name).suite, session.identity.capabilities, JsonObject()
    for reading in suite.readings:
        if declared.keys().isdisjoint((reading.key, f"{name}.{reading.key}")):
            misfits = {value: _misfit(session, name, seen, reading, value) for value in reading.values}
            # Where none fits, the loosest would come out best, and would excuse real faults.
            if misfits[best := min(misfits, key=misfits.__getitem__)] <= _MOST_MISFIT:
                seen[reading.key] = best
    run = SuiteRun(_campaign(session, name, seen))
    if suite.habits:
        run.campaign.wanted = frozenset(habit.check.id for habit in suite.habits)
        habits.watch(session, run)
        session.work(searches([run], session.settings, _SEED))
    return seen | {habit.key: habit.value for habit in run.campaign.habits.kept}


def _campaign(session: Session, name: str, assumed: JsonObject) -> Campaign:
    return Campaign(session.tester(name, assumed), frozenset(), session.limits)


def _misfit(session: Session, name: str, seen: JsonObject, reading: Reading, value: Json) -> float:
    try:
        campaign = _campaign(session, name, seen | {reading.key: value})
    except UsageError:  # it goes against what was declared
        return math.inf
    examples, tally = max(_CASES, campaign.tester.suite.examples // 10), campaign.tally
    session.work([partial(campaign.search, seed=_SEED, examples=examples)])
    failed = sum(count for (check, _), count in tally.failures.items() if check == reading.check.id)
    return failed / max(1, tally.count(reading.check.id))
