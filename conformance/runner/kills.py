"""`mutants`: does each mutant fall to the check that was made for it, on generated cases alone?"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import msgspec

from conformance.contracts.values import Value
from conformance.engine.errors import UsageError
from conformance.engine.mutant import Mutant
from conformance.engine.results import Finding, Verdict
from conformance.mutants import mutants_of
from conformance.register import get_suite, suite_names
from conformance.runner.fixed import FixedRun
from conformance.runner.run import chosen_seed, searches
from conformance.runner.session import Session
from conformance.runner.settings import Settings

# Mutants are as quick as the reference, so one that hangs need not be waited for long.
_TIMEOUT = 2.0


class Kill(Value, omit_defaults=False):
    name: str
    check: str
    fault: str
    caught: bool
    # The cases that it took.
    examples: int
    finding: Finding | None


class KillMatrix(Value, omit_defaults=False):
    schema_version: int
    verdict: Verdict
    seed: int
    mutants: tuple[Kill, ...]
    # Checks that no mutant of theirs fell to.
    idle_checks: tuple[str, ...]


def kill_matrix(settings: Settings, each: Callable[[Kill], None] = lambda kill: None) -> KillMatrix:
    seed = chosen_seed(settings)
    suites = [get_suite(name) for name in settings.suites or suite_names()]
    checks = [check.id for suite in suites for check in suite.checks]
    known = [mutant for suite in suites for mutant in mutants_of(suite)]
    settings.check_k([*checks, *(mutant.name for mutant in known)])
    mutants = [m for id in checks for m in known if m.check == id and settings.selects(f"{id} {m.name}")]
    if not mutants:
        raise UsageError(f'-k "{settings.k}" selects no mutant; `conformance list --mutants` shows them')
    kills = []
    pool = ThreadPoolExecutor(settings.workers)
    try:
        for kill in pool.map(lambda mutant: hunt(mutant, msgspec.structs.replace(settings, seed=seed)), mutants):
            each(kill)
            kills.append(kill)
    finally:
        pool.shutdown(cancel_futures=True)
    working = {kill.check for kill in kills if kill.caught}
    # The engine decides crashes, hangs and snapshots alike for every suite, so a suite need not have mutants for those.
    due = {check.id for suite in suites for check in suite.rules} | {mutant.check for mutant in known}
    idle = tuple(id for id in checks if id in due - working and settings.selects(id))
    passed = not idle and all(kill.caught for kill in kills)
    return KillMatrix(1, "PASS" if passed else "FAIL", seed, tuple(kills), idle)


def hunt(mutant: Mutant, settings: Settings, *, shrink: bool = False) -> Kill:
    settings = Settings(
        subject=f"mutant:{mutant.name}", profile=settings.profile, seed=settings.seed, timeout=_TIMEOUT, jobs=1
    )
    with Session(settings) as session:
        limits = replace(session.limits, first_only=True, shrink_seconds=session.limits.shrink_seconds * shrink)
        run = session.suite_run(mutant.suite, mutant.check.__eq__, limits)
        if any(check.id == mutant.check and check.fixed_only for check in run.campaign.tester.suite.checks):
            session.work([fixed := FixedRun(session, run)])
            fixed.compare()
        else:
            session.work(searches([run], settings, chosen_seed(settings)))
    [result] = run.checks()
    finding = result.findings[0] if result.findings else None
    return Kill(mutant.name, mutant.check, mutant.fault, finding is not None, run.campaign.cases, finding)
