"""`replay` and `shrink`: saved cases on the same road as generated ones."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from conformance.contracts.values import Value
from conformance.engine import codec
from conformance.engine.corpus import LeftOut, corpus_text
from conformance.engine.errors import UsageError, suggest
from conformance.engine.judge import Judgement
from conformance.engine.results import CheckResult, Report, SavedCase
from conformance.engine.suite import REFUSED, AnySuite
from conformance.engine.supervisor import Supervisor
from conformance.runner.interruption import finishing, interruptible
from conformance.runner.session import Session, SuiteRun
from conformance.runner.settings import Settings
from conformance.suites import get_suite

SHRINK_SECONDS = 120.0


def suite_named_in(path: Path, name: object) -> AnySuite:
    try:
        return get_suite(str(name))
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None


def read_case(path: Path) -> tuple[SavedCase, Value]:
    if path.suffix == ".md":
        raise UsageError(f"{path}: that is a bug report; its case is {path.with_suffix('.json')}")
    saved = codec.read(path, SavedCase)
    suite = suite_named_in(path, saved.suite)
    ids = [check.id for check in suite.checks]
    if saved.check and saved.check not in ids:
        raise UsageError(f'{path}: there is no check "{saved.check}"; {suggest(saved.check, ids)}')
    case = codec.decode(saved.input, suite.case_type, f"{path}: input")
    codec.refuse_slips(saved.input, suite.case_type, f"{path}: input")
    return saved, case


@interruptible
def replay(paths: Sequence[Path], settings: Settings) -> Report:
    """Run saved cases as they are, each in a fresh process."""
    cases = [(path, *read_case(path)) for path in paths]
    with Session(settings.alone()) as session:
        return _examine(session, cases, 0)


@interruptible
def shrink(path: Path, settings: Settings) -> Report:
    """Reduce a failing case file. Any other file is taken as a text to chunk."""
    cases = [(path, *read_case(path))] if path.suffix.lower() == ".json" or not path.exists() else []
    with Session(settings.alone()) as session:
        if not cases:
            bench = session.bench("chunking")
            try:
                made = bench.suite.from_text(corpus_text(path), bench.caps, settings.windows) or ()
            except LeftOut as reason:
                raise UsageError(f"{path}: {reason}; give a case file or a text file") from None
            cases = [(path, SavedCase("chunking", {}), case) for case in made]
        report = _examine(session, cases, settings.budget_seconds or SHRINK_SECONDS)
    if report.verdict == "PASS" and not any(check.findings for check in report.checks):
        raise UsageError(f"{path} does not fail on {report.subject}, so there is nothing to shrink; check --subject")
    return report


def _examine(session: Session, cases: list[tuple[Path, SavedCase, Value]], shrink_seconds: float) -> Report:
    limits = replace(session.limits, shrink_seconds=shrink_seconds)
    runs = {saved.suite: session.suite_run(saved.suite, session.settings.selects, limits) for _, saved, _ in cases}

    def examine(index: int, supervisor: Supervisor) -> None:
        path, saved, case = cases[index]
        if index:
            supervisor.stop()
        run = runs[saved.suite]
        judgement = run.campaign.examine(supervisor, case, f"file {path}", observe=True)
        session.notes.append(f"{path}: {_outcome(session, run, path, saved, case, judgement)}")

    session.work(partial(examine, index) for index in range(len(cases)))
    return _report(session, list(runs.values()))


@finishing()
def _report(session: Session, runs: list[SuiteRun]) -> Report:
    for run in runs:
        # A few cases cannot supply every situation. What counts is whether they fail.
        tally = run.campaign.tally
        judged = [check for check in run.checks() if check.examples]
        run.campaign.wanted = frozenset(check.id for check in judged)
        run.decided = {
            check.id: CheckResult(check.id, check.level, "PASS", check.rule, check.examples)
            for check in judged
            if not check.findings
        }
        if not judged and not run.unproven and not tally.kit_fault and not session.interrupted:
            raise UsageError(f'-k "{session.settings.k}" selects no check that judges these cases')
    return session.report(runs)


def _outcome(session: Session, run: SuiteRun, path: Path, saved: SavedCase, case: Value, judgement: Judgement) -> str:
    failed = [failure.check for failure in judgement.failures]
    if saved.check in failed:
        return "still failing"
    if failed:
        return f"fails {', '.join(failed)}" + (f", no longer {saved.check}" if saved.check in judgement.passed else "")
    # A refusal proves nothing, unless it is the answer that the case calls for.
    bench = run.campaign.bench
    evaded = REFUSED in judgement.situations and not bench.suite.must_refuse(case, bench.caps)
    if judgement.unavailable or evaded:
        run.unproven.append(f"{path} was not judged: {judgement.unavailable or REFUSED}")
        return "not judged"
    if not saved.reproduced:
        run.unproven.append(f"{path} never failed on its own, only after other cases; `conformance run` can tell")
        return "not judged"
    if saved.subject and saved.subject != session.subject:
        return f"passes on {session.subject}; it was found on {saved.subject}, which --subject can name"
    if saved.subject and saved.capabilities != codec.encode(bench.caps):
        return "passes, but it was found under other capabilities, which --cap can set"
    return "fixed" if saved.check else "passes"
