"""`--corpus`: the same checks on the user's own files."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

from conformance.engine.corpus import LeftOut, corpus_text
from conformance.engine.errors import UsageError
from conformance.engine.machine_paths import relative
from conformance.engine.results import CorpusResult
from conformance.engine.suite import REFUSED, TextSuite
from conformance.engine.supervisor import LOAD_SECONDS, Supervisor
from conformance.register import get_suite
from conformance.runner.session import Session, SuiteRun, Task

_JUDGED, _REFUSED, _NOT_REACHED, _UNJUDGED = "judged", "refused by the subject", "not reached", "could not be judged"


class CorpusRun:
    def __init__(self, session: Session, run: SuiteRun, root: Path, files: Mapping[Path, str | None]) -> None:
        assert isinstance(run.campaign.tester.suite, TextSuite)
        self.suite = run.campaign.tester.suite
        self.run, self.root = run, root
        # The subject's own size and overlap.
        self.defaults = _ask_defaults(session, run)
        self.windows = session.settings.windows or ((self.defaults,) if self.defaults else ())
        self.fates = {path: _NOT_REACHED for path, reason in files.items() if not reason}
        # Those that are never opened, with the reason.
        self.barred = {path: reason for path, reason in files.items() if reason}

    @property
    def has_text(self) -> bool:
        return any(fate in (_JUDGED, _REFUSED, _NOT_REACHED, _UNJUDGED) for fate in self.fates.values())

    def tasks(self) -> Iterator[Task]:
        return (partial(self.examine, path) for path in list(self.fates))

    def conclude(self) -> None:
        by_fate: defaultdict[str, list[str]] = defaultdict(list)
        for path, fate in (self.fates | self.barred).items():
            by_fate[fate].append(self.name(path))
        judged, refused, unreached = (len(by_fate.get(fate, ())) for fate in (_JUDGED, _REFUSED, _NOT_REACHED))
        left_out = {fate: tuple(paths) for fate, paths in sorted(by_fate.items()) if fate != _JUDGED}
        self.run.corpus = CorpusResult(judged, refused, len(self.fates) + len(self.barred) - judged - refused, left_out)
        if unreached:
            self.run.unproven.append(f"{unreached:,} of the corpus's files were not reached")
        elif unjudged := by_fate.get(_UNJUDGED):
            self.run.unproven.append(f"{len(unjudged):,} of the corpus's files {_UNJUDGED}, first {unjudged[0]}")
        elif refused and not judged:
            self.run.unproven.append("the subject refused every file of the corpus")

    def name(self, path: Path) -> str:
        return path.as_posix().removeprefix(f"{self.root.as_posix()}/") if path != self.root else path.name

    def examine(self, path: Path, supervisor: Supervisor) -> None:
        campaign = self.run.campaign
        if campaign.over:
            return
        try:
            cases = self.suite.from_file(path.name, corpus_text(path), campaign.tester.caps, self.windows)
        except LeftOut as reason:
            self.fates[path] = str(reason)
            return
        with supervisor.until(campaign.limits.deadline):
            judgements = [
                campaign.examine(
                    supervisor, case, f"file {path}", name=f"file {self.name(path)}" + f" #{index + 1}" * bool(index)
                )
                for index, case in enumerate(cases)
            ]
            if any(judgement.unavailable or judgement.kit_fault for judgement in judgements):
                self.fates[path] = _UNJUDGED
            else:
                self.fates[path] = _REFUSED if any(REFUSED in each.situations for each in judgements) else _JUDGED


def _ask_defaults(session: Session, run: SuiteRun) -> tuple[int, int] | None:
    if not session.identity.users_code:
        return None
    ask = session.supervisors[0].call_in_worker
    window: tuple[int, int] | None = ask(
        run.campaign.tester, _defaults, (run.name,), LOAD_SECONDS, prepare=False
    ).result
    return window


def _defaults(subject: object, name: str) -> tuple[int, int] | None:
    """It runs in the worker."""
    suite = get_suite(name)
    assert isinstance(suite, TextSuite)
    return suite.default_window(subject)


def corpus_runs(session: Session, runs: list[SuiteRun]) -> list[CorpusRun]:
    settings = session.settings
    if not settings.corpus:
        if settings.window and not settings.together:
            session.notes.append("--window was not used: it sets the sizes for the files of --corpus")
        return []
    from conformance.runner.corpus_walk import corpus_files

    readers, root = [each for each in runs if each.reads_files], Path(relative(settings.corpus))
    if not readers:
        if settings.shard or settings.may_go_unused("corpus"):
            return []
        raise UsageError("--corpus is for the suites that split text, and this run includes none")
    files = corpus_files(root, without=(Path(settings.snapshots), Path(settings.out)))
    return [CorpusRun(session, each, root, files) for each in readers]


def require_text(corpora: list[CorpusRun]) -> None:
    """One suite that reads the files is enough: another may be for other formats."""
    if corpora and not any(corpus.has_text for corpus in corpora):
        first = corpora[0]
        fates = Counter((first.fates | first.barred).values())
        found = ", ".join(f"{count} {fate}" for fate, count in sorted(fates.items())) or "it is empty"
        way_out = "; copy what may be read to another folder, and name that" * bool(first.barred)
        raise UsageError(f"--corpus {first.root}: no text file to judge ({found}){way_out}")
