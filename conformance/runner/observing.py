"""Find out which capabilities describe a subject, for `init --subject`."""

import math
from functools import partial

from conformance.contracts.values import JsonObject
from conformance.engine.campaign import Campaign
from conformance.engine.errors import UsageError
from conformance.runner import habits
from conformance.runner.run import searches
from conformance.runner.session import Session, SuiteRun
from conformance.runner.settings import Settings

_SEED = 1
# For each reading of a capability.
_CASES = 60


def observe(settings: Settings) -> dict[str, JsonObject]:
    """For each suite, the units and directions that fit best, and the stronger promises that it nearly always keeps."""
    with Session(settings) as session:
        return {name: _observe(session, name) for name in session.suite_names()}


def _observe(session: Session, name: str) -> JsonObject:
    suite, declared, seen = session.tester(name).suite, session.identity.capabilities, JsonObject()
    for key, values in suite.readings.items():
        if declared.keys().isdisjoint((key, f"{name}.{key}")):
            seen[key] = min(values, key=lambda value: _misfit(session, name, seen | {key: value}))
    run = SuiteRun(_campaign(session, name, seen))
    if suite.habits:
        run.campaign.wanted = frozenset(habit.check.id for habit in suite.habits)
        habits.watch(session, run)
        session.work(searches([run], session.settings, _SEED))
    return seen | {habit.key: habit.value for habit in run.campaign.habits.kept}


def _campaign(session: Session, name: str, assumed: JsonObject) -> Campaign:
    return Campaign(session.tester(name, assumed), frozenset(), session.limits)


def _misfit(session: Session, name: str, assumed: JsonObject) -> float:
    """A check that was not reached counts as one that failed, so getting further is better."""
    try:
        campaign = _campaign(session, name, assumed)
    except UsageError:  # it goes against what was declared
        return math.inf
    session.work([partial(campaign.search, seed=_SEED, examples=_CASES)])
    return campaign.tally.unpassed / max(1, campaign.cases)
