"""`replay` and `shrink`: saved cases on the same road as generated ones."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from msgspec import structs

from conformance.contracts.values import Value
from conformance.engine import codec
from conformance.engine.corpus import LeftOut, corpus_text
from conformance.engine.errors import UsageError, suggest
from conformance.engine.judge import Judgement
from conformance.engine.redaction import redacted
from conformance.engine.results import CheckResult, Report, SavedCase
from conformance.engine.suite import REFUSED, AnySuite, TextSuite
from conformance.engine.supervisor import Supervisor
from conformance.register import all_suites, get_suite
from conformance.reports.wording import promise
from conformance.runner.interruption import finishing, interruptible
from conformance.runner.loading import Project
from conformance.runner.session import Session, SuiteRun
from conformance.runner.settings import Settings

SHRINK_SECONDS = 120.0
Saved = tuple[Path, SavedCase, Value]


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


def owners(project: Project, paths: Sequence[Path]) -> dict[str, list[Path]]:
    """The cases of each of the config's subjects, by its name. A case may choose among those, and runs no other."""
    found: dict[str, list[Path]] = {}
    under_out = (path for each in project.subjects for path, _, _ in _under_out(each) if not paths)
    for path in dict.fromkeys([*paths, *under_out]):
        saved = read_case(path)[0] if path.suffix.lower() in (".json", ".md") else None
        fitting = [each for each in project.subjects if saved and saved.subject == each.subject_name]
        fitting = fitting or [each for each in project.subjects if saved and saved.subject == each.spec]
        if len(fitting) != 1:
            names = ", ".join(each.subject_name for each in project.subjects)
            raise UsageError(f"{path} is not of one of the config's subjects ({names}); name one with --subject")
        if paths or fitting[0].selects((saved and saved.check) or ""):
            found.setdefault(fitting[0].subject_name, []).append(path)
    if not found:
        _saved_under_out(project.whole)  # raises
    return found


@interruptible
def replay(paths: Sequence[Path], settings: Settings, *, subject_named: bool = True) -> Report:
    """Run saved cases as they are, each in a fresh process. With no paths, all that `-k` selects under `--out`.

    Without `subject_named`, the subject is only the config file's, and so may not be the one that was meant.
    """
    cases = [(path, *read_case(path)) for path in paths] or _saved_under_out(settings)
    with Session(settings.alone(saved.suite for _, saved, _ in cases)) as session:
        return _examine(session, cases, 0, subject_named=subject_named)


@interruptible
def shrink(path: Path, settings: Settings) -> Report:
    """Reduce a failing case file. Any other file is taken as a text to chunk."""
    cases = [(path, *read_case(path))] if path.suffix.lower() == ".json" or not path.exists() else []
    with Session(settings.alone(saved.suite for _, saved, _ in cases)) as session:
        if not cases:
            readers = [suite for suite in all_suites() if isinstance(suite, TextSuite)]
            suite = next((each for each in readers if each.name in session.suite_names()), readers[0])
            try:
                made = suite.from_file(path.name, corpus_text(path), session.tester(suite.name).caps, settings.windows)
            except LeftOut as reason:
                raise UsageError(f"{path}: {reason}; give a case file or a text file") from None
            cases = [(path, SavedCase(suite.name, {}), case) for case in made]
        report = _examine(session, cases, settings.budget_seconds or SHRINK_SECONDS)
    if report.verdict == "PASS" and not any(check.findings for check in report.checks):
        raise UsageError(f"{path} does not fail on {report.subject}, so there is nothing to shrink; check --subject")
    return report


def _under_out(settings: Settings) -> list[Saved]:
    """Without those of the config's other subjects, if this one has a name."""
    cases = [(path, *read_case(path)) for path in sorted(Path(settings.out).glob(f"*.*-{'[0-9a-f]' * 8}.json"))]
    return [each for each in cases if not settings.name or each[1].subject not in settings.others]


def _saved_under_out(settings: Settings) -> list[Saved]:
    cases = _under_out(settings)
    if not (selected := [each for each in cases if settings.selects(each[1].check or "")]):
        which = f' that -k "{settings.k}" selects' if cases else ""
        raise UsageError(f"{settings.out} holds no saved case{which}; name a case file, or the folder with --out")
    return selected


def _check_request(settings: Settings, cases: list[Saved]) -> None:
    for path, saved, _ in cases:
        if settings.subject is None and saved.subject not in (None, settings.subject_name):
            flag = shlex.quote(str(saved.subject))
            raise UsageError(
                f"{path} was found on another subject, and a case never chooses what is run; add --subject {flag}"
            )
        if saved.check and not settings.selects(saved.check):
            raise UsageError(f'{path} is a case of {saved.check}, which -k "{settings.k}" leaves out; drop -k')
    settings.check_k([check.id for _, saved, _ in cases for check in get_suite(saved.suite).checks])


def _examine(session: Session, cases: list[Saved], shrink_seconds: float, *, subject_named: bool = True) -> Report:
    def renamed(subject: str) -> str:
        """An earlier release stored it as it was typed, and a config may have given it a name since."""
        name = session.settings.name_of(subject)
        return session.subject if name == session.settings.spec else name

    cases = [(path, structs.replace(it, subject=it.subject and renamed(it.subject)), case) for path, it, case in cases]
    _check_request(session.settings, cases)
    limits = replace(session.limits, shrink_seconds=shrink_seconds)
    runs = {saved.suite: session.suite_run(saved.suite, session.settings.selects, limits) for _, saved, _ in cases}

    def examine(index: int, supervisor: Supervisor) -> None:
        path, saved, case = cases[index]
        if index:
            supervisor.end_worker()
        run = runs[saved.suite]
        judgement = run.campaign.replay(supervisor, case, f"file {path}", saved.check)
        doubt = _doubt(session, run, saved, case, judgement, subject_named)
        run.unproven += [f"{path} {doubt}"] * bool(doubt)
        session.notes.append(f"{path}: {'not judged' if doubt else _outcome(session, run, saved, judgement)}")

    if shrink_seconds:
        session.save_as_found(runs.values())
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


def _doubt(
    session: Session, run: SuiteRun, saved: SavedCase, case: Value, judgement: Judgement, subject_named: bool
) -> str | None:
    """Why a case that fails no selected check is not shown to be fixed."""
    tester, failed = run.campaign.tester, [failure.check for failure in judgement.failures]
    if saved.check in failed:
        return None
    if first := dict(judgement.silenced).get(saved.check or "") or (judgement.outcome == "crashed" and failed[0]):
        return None if first in run.campaign.wanted else f"was not judged: {first} failed first, and -k leaves it out"
    # A refusal proves nothing, unless it is the answer that the case calls for.
    evaded = REFUSED in judgement.situations and not tester.must_refuse(case)
    if judgement.unavailable or evaded:
        return f"was not judged: {judgement.unavailable or REFUSED}"
    if not saved.reproduced:
        return "never failed on its own, only after other cases; `conformance run` can tell"
    if saved.subject and saved.subject != session.subject:
        return (
            None
            if subject_named
            else f"was found on {saved.subject}, not on the config's subject; name one with --subject"
        )
    if dropped := sorted(
        saved.capabilities.keys() - codec.encode(tester.caps).keys() - session.identity.capabilities.keys()
    ):
        return (
            f"was found with --cap {' --cap '.join(promise(key, saved.capabilities[key]) for key in dropped)}; add that"
        )
    if saved.timeout and saved.timeout < session.limits.timeout == Settings().timeout_seconds:
        return f"was found with --timeout {saved.timeout:g}s; add that"
    return None


def _outcome(session: Session, run: SuiteRun, saved: SavedCase, judgement: Judgement) -> str:
    failed = [failure.check for failure in judgement.failures]
    if saved.check in failed:
        return "still failing"
    if failed := [check for check in failed if check in run.campaign.wanted]:
        return f"fails {', '.join(failed)}" + (f", no longer {saved.check}" if saved.check in judgement.passed else "")
    if saved.subject and saved.subject != session.subject:
        return f"passes on {session.subject}; it was found on {saved.subject}, which --subject can name"
    now = structs.replace(saved, capabilities=codec.encode(run.campaign.tester.caps))
    if saved.subject and redacted(saved) != redacted(now):
        return "passes, but it was found under other capabilities, which --cap can set"
    return "fixed" if saved.check else "passes"
