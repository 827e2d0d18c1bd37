"""`run` and `snapshot`."""

import itertools
import math
import random
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import TypeVar

from msgspec.structs import replace

from conformance.engine.campaign import Campaign
from conformance.engine.display import plural
from conformance.engine.errors import StoreInUse, UsageError, suggest
from conformance.engine.known import GENERATED
from conformance.engine.results import Report
from conformance.register import all_suites
from conformance.runner import habits
from conformance.runner.baseline import Baseline
from conformance.runner.baseline_update import BaselineUpdate
from conformance.runner.corpus import CorpusRun, corpus_runs, require_text
from conformance.runner.corpus_lock import CorpusLock
from conformance.runner.fixed import FixedRun
from conformance.runner.interruption import finishing, interruptible
from conformance.runner.locking import unserved_snapshots
from conformance.runner.session import NotSelected, Session, SuiteRun, Task
from conformance.runner.settings import PROFILES, Settings

# Told of the suites' runs and of how many cases each plans, for a progress display to poll.
Watcher = Callable[[list[tuple[SuiteRun, int | None]]], None]
# A suite's search is cut into slices that any worker may take, so the cases do not depend on `--jobs`.
# Two slices make the quick profile, so its cases are the first of the default one's.
_SLICE_SHARE = PROFILES["quick"][0] / 2
# With a baseline, these slices have the same cases whatever the seed, so that it can record which of them passed.
_REPEATED_TURNS = range(1, 20, 4)
_GATE_SEED = 1
_MOST_REPEATS = 4
B = TypeVar("B", bound=Baseline)


@interruptible
def run(settings: Settings, watch: Watcher | None = None, *, update_baseline: bool = False) -> Report:
    """Fixed cases, snapshots, the corpus if there is one, and generated cases."""
    if not update_baseline:
        return _run(settings, watch, Baseline)[0]
    report, baseline = _run(settings, watch, partial(BaselineUpdate, again=False))
    # A search takes another course after each finding. So it is repeated until it runs as the gate's will.
    gate = replace(settings, seed=None) if settings.seed == "random" else settings
    for _ in range(0 if settings.budget else _MOST_REPEATS):
        if report.partial or (baseline.is_settled and report.seed == chosen_seed(gate)):
            break
        later, baseline = _run(gate, watch, partial(BaselineUpdate, again=True))
        notes, seconds = tuple(dict.fromkeys(report.notes + later.notes)), report.seconds + later.seconds
        report = replace(later, notes=notes, seconds=seconds)
    return report


def _run(
    settings: Settings, watch: Watcher | None, baseline_of: Callable[[Session, list[SuiteRun], list[CorpusRun]], B]
) -> tuple[Report, B]:
    seed = chosen_seed(settings)
    with ExitStack() as ending, Session(settings) as session:
        runs = selected_runs(session)
        fixed = [FixedRun(session, each) for each in runs]
        _check_fixtures(session, fixed)
        corpora = corpus_runs(session, runs)
        locks = [CorpusLock(session, each) for each in corpora if each.suite.snapshot.id in each.run.campaign.wanted]
        session.save_as_found(runs)
        for watched in runs:
            habits.watch(session, watched)
        baseline = baseline_of(session, runs, corpora)
        if watch:
            open_ended = settings.budget or settings.corpus
            watch([(each, None if open_ended else planned(each, settings)) for each in runs])
        files = (task for corpus in corpora for task in corpus.tasks())
        exceptions: list[habits.Exceptions] = []
        with _keeping_findings(runs):
            session.work(baseline.tasks())
            # A budget cuts all but the snapshots short: without fixed cases, a check might meet none of its situations.
            generated = searches(runs, settings, seed, baseline.repeats)
            session.work(itertools.chain(fixed, *(lock.tasks() for lock in locks), files, generated))
            session.work(baseline.inquiries())
            exceptions += [habits.Exceptions(session, each) for each in runs]
            session.work(task for each in exceptions for task in each.tasks())
        ending.enter_context(finishing())
        require_text(corpora)
        for each in fixed:
            each.compare()
        for lock in locks:
            lock.compare()
        for corpus in corpora:
            corpus.conclude()
        for searched in () if session.interrupted else _searched(runs):
            searched.unproven += _why_none_generated(searched.campaign)
        baseline.conclude()
        warnings = [result for each in exceptions for result in each.results()]
        report = session.report(runs, seed, [*warnings, *unserved_snapshots(session)])
    if all(check.verdict == "NOT_CLAIMED" and not check.stale for check in report.checks):
        raise NotSelected(f"{report.subject} claims none of the selected checks: {report.checks[0].message}")
    return report, baseline


def snapshot(
    settings: Settings, *, update: bool = False, fixtures_read: bool = False, watch: Watcher | None = None
) -> Report:
    """Compare the fixed cases and the corpus with their snapshots, or rewrite those. A `must` failure is never locked.

    `fixtures_read` says that the caller has a use for the fixtures, whether or not a suite has.
    """
    with Session(replace(settings, k=None, shard=None)) as session:
        if update and session.identity.stands_for:
            raise UsageError(f"{session.subject} is held to the snapshots of {session.identity.stands_for}")
        runs = [session.suite_run(name, partial(_for_snapshot, session, update)) for name in session.suite_names()]
        fixed = [FixedRun(session, each) for each in runs]
        if not fixtures_read:
            _check_fixtures(session, fixed)
        session.save_as_found(runs)
        corpora = corpus_runs(session, runs)
        session.work(Baseline(session, runs, corpora).tasks())
        locks = [CorpusLock(session, each) for each in corpora]
        if watch:
            watch([(each.run, len(each.fates) + len(fixed[runs.index(each.run)].cases)) for each in corpora])
        session.work(itertools.chain(fixed, *(lock.tasks(update=update) for lock in locks)))
        require_text(corpora)
        for each in runs:
            each.stale.clear()  # that is for `run` to judge
        if update and any(not finding.reason for each in runs for finding in each.campaign.tally.findings.values()):
            session.notes.append("no snapshot was written: a `must` failure is locked only if the baseline knows it")
            for each in runs:
                each.campaign.wanted = frozenset(check for check, _ in each.campaign.tally.findings)
            return session.report(runs)
        lockers: list[FixedRun | CorpusLock] = [*fixed, *locks]
        if update and not session.interrupted:
            written = [path for each in lockers for path in each.update()]
            session.notes.append(f"{plural(len(written), 'snapshot')} written under {settings.snapshots}")
        for cases in lockers:
            cases.run.campaign.wanted = frozenset([cases.tester.suite.snapshot.id])
            cases.compare(without="UNPROVEN")
        return session.report(runs, more=unserved_snapshots(session))


def selected_runs(session: Session) -> list[SuiteRun]:
    runs = [session.suite_run(name, session.settings.selects) for name in session.suite_names()]
    ids = [check.id for each in runs for check in each.campaign.tester.suite.checks]
    if (settings := session.settings).k:
        settings.check_k(ids, (check.id for suite in all_suites() for check in suite.checks))
    if not any(each.campaign.wanted for each in runs):
        raise (NotSelected if settings.together else UsageError)(
            f'-k "{settings.k}" selects no check; {suggest(settings.k or "", ids)}'
        )
    runs = [each for each in runs if each.campaign.wanted]
    index, count = settings.shard_of or (1, 1)
    if count > len(runs) and not settings.together:
        raise UsageError(f"--shard splits by suite, and this run has {len(runs)}; use at most that many shards")
    return runs[index - 1 :: count]


def chosen_seed(settings: Settings) -> int:
    if isinstance(settings.seed, int):
        return settings.seed
    return (settings.drawn or random.randrange(1, 1_000_000)) if settings.draws_a_seed else _GATE_SEED


def planned(each: SuiteRun, settings: Settings) -> int:
    return math.ceil(each.campaign.tester.suite.examples * PROFILES[settings.profile][0])


def searches(
    runs: list[SuiteRun], settings: Settings, seed: int, repeats: Mapping[str, int] | None = None
) -> Iterator[Task]:
    """The suites take turns. With a budget they go on until it is spent."""
    runs = _searched(runs)
    given = dict.fromkeys((each.name for each in runs), 0)
    for turn in itertools.count():
        left = [each for each in runs if settings.budget or given[each.name] < planned(each, settings)]
        if not (left := [each for each in left if not each.campaign.over]):
            return
        for each in left:
            examples = math.ceil(each.campaign.tester.suite.examples * _SLICE_SHARE)
            if not settings.budget:
                examples = min(examples, planned(each, settings) - given[each.name])
            given[each.name] += examples
            search = partial(each.campaign.search, examples=examples)
            if repeats and each.name in repeats and turn in _REPEATED_TURNS:
                yield from [partial(search, seed=turn * 1000, name=f"{GENERATED} cases {turn}")] * repeats[each.name]
            else:
                yield partial(search, seed=(seed * 1_000_000 + turn) * 1000)


def _searched(runs: list[SuiteRun]) -> list[SuiteRun]:
    return [each for each in runs if each.campaign.wanted - {each.campaign.tester.suite.snapshot.id}]


def _why_none_generated(campaign: Campaign) -> list[str]:
    if campaign.generated or campaign.exhausted or campaign.gave_up:
        return []
    if campaign.limits.expired:
        return ["no generated case was judged before the budget ended; raise --budget"]
    return ["no generated case was judged: each was refused, crashed or unavailable"]


def _check_fixtures(session: Session, fixed: list[FixedRun]) -> None:
    settings = session.settings
    if not settings.fixtures or settings.shard or any(each.reads_fixtures for each in fixed):
        return
    names = " or ".join(each.run.name for each in fixed)
    unused = f"--fixtures {settings.fixtures}: it holds no cases of {names}; add a file of them, or leave it out"
    if settings.may_go_unused("fixtures"):
        session.notes.append(unused)
    else:
        raise UsageError(unused)


@contextmanager
def _keeping_findings(runs: list[SuiteRun]) -> Iterator[None]:
    """A subject that cannot be started again, say for a lock that it left, must not cost what was found."""
    try:
        yield
    except UsageError as error:
        # What was found in a store that holds data may be only that data.
        if isinstance(error, StoreInUse) or not any(each.campaign.tally.findings for each in runs):
            raise
        for each in runs:
            each.unproven.append(f"the run ended early: {error}")


def _for_snapshot(session: Session, update: bool, check_id: str) -> bool:
    checks = session.tester(check_id.partition(".")[0]).suite.checks
    return update and any(check.id == check_id and check.level == "must" for check in checks)
