"""Baselines: the promises that a subject is known to break. Each entry is replayed, since a search may miss it."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta

from conformance.contracts.values import JsonObject, Value
from conformance.engine import codec
from conformance.engine.corpus import LeftOut, corpus_text
from conformance.engine.display import plural
from conformance.engine.errors import UsageError, suggest
from conformance.engine.files import shipped
from conformance.engine.judge import Fault, Judgement
from conformance.engine.known import GENERATED, Entry, bulk, case_digest
from conformance.engine.strangers import Inquiry
from conformance.engine.supervisor import Supervisor
from conformance.register import all_suites, get_suite
from conformance.runner.corpus import CorpusRun
from conformance.runner.session import Session, SuiteRun, Task
from conformance.runner.spelling import plain_spelling

BUILTIN = "builtin:"
# Looking for other faults among the excused cases takes this share of the run's time, or at least these seconds.
_INQUIRY_SHARE, _INQUIRY_SECONDS = 0.2, 2
_ANOTHER = "the baseline's entry of this kind is for another fault, whose smallest case has a very different size"


class InFile(Value):
    """A case that is made from a file of `--corpus`. A baseline is committed, so it holds none of the text."""

    # Below the corpus's folder.
    path: str
    digest: str
    # How large the case was once it was shrunk.
    shrunk_to: int
    # The size and overlap, if `--window` gave them.
    window: tuple[int, int] | None = None


class Known(Value):
    check: str
    kind: str
    reason: Annotated[str, Meta(pattern=r"\S")]
    input: JsonObject | None = None
    file: InFile | None = None
    # The subject, which is never run from here. No other may update the entry.
    written_for: str | None = None
    # What decides whether it fails, apart from the subject's code. Such an entry is never stale.
    depends_on: str | None = None
    # The digests of the fixed cases, corpus files and generated cases that did not show the fault. It excuses none.
    passed: dict[str, str] | None = None

    def __post_init__(self) -> None:
        if (self.input is None) == (self.file is None):
            raise ValueError("an entry needs either an `input` or a `file`")

    @property
    def suite(self) -> str:
        return self.check.partition(".")[0]

    @property
    def fault(self) -> Fault:
        return self.check, self.kind

    @property
    def key(self) -> str:
        """One check and kind may have an entry for each of several faults."""
        return repr((self.fault, self.input, self.file))


class BaselineFile(Value):
    schema_version: Literal[1]
    known: tuple[Known, ...]


def read_baseline(path: Path) -> list[tuple[Known, Value | None]]:
    """Each entry with its case, unless that is in a file."""
    entries = codec.read(path, BaselineFile).known
    ids = [check.id for suite in all_suites() for check in suite.checks]
    cases: dict[tuple[str, str | None], tuple[Known, Value | None]] = {}
    for index, entry in enumerate(entries):
        place = f"{path}: known[{index}]"
        if entry.check not in ids:
            raise UsageError(f'{place}: there is no check "{entry.check}"; {suggest(entry.check, ids)}')
        if (key := (entry.key, entry.written_for)) in cases:
            raise UsageError(f"{place}: an earlier entry has the same check and kind, and the same case; keep one")
        kind = get_suite(entry.suite).case_type
        cases[key] = entry, None if entry.file else codec.decode(entry.input, kind, f"{place}.input")
    return list(cases.values())


class Baseline:
    def __init__(self, session: Session, runs: list[SuiteRun], corpora: Sequence[CorpusRun]) -> None:
        self.session, self.runs = session, {run.name: run for run in runs}
        self.corpora = {corpus.run.name: corpus for corpus in corpora}
        self.path = _locate(session.settings.baseline) if session.settings.baseline else None
        entries = [(entry, case) for entry, case in self._read() if self._is_own(entry)]
        for run in runs:
            run.campaign.known.listed = {entry.fault for entry, _ in entries}
        self.entries = [
            (entry, case)
            for entry, case in entries
            if entry.suite in self.runs and entry.check in self.runs[entry.suite].campaign.wanted
        ]
        # By each entry's key: the fault that its case showed, which differs for an entry that names no kind.
        self.shown: dict[str, Fault] = {}
        self.stale: set[str] = set()

    @property
    def repeats(self) -> dict[str, int]:
        """The suites whose search has slices that are the same in every run, and how often each of those is run."""
        return {
            entry.suite: 1
            for entry, _ in self.entries
            if any(name.startswith(GENERATED) for name in entry.passed or ())
        }

    def tasks(self) -> Iterator[Task]:
        """These come first, so that the search knows which faults it need not find."""
        return (partial(self._replay, self.runs[entry.suite], entry, case) for entry, case in self.entries)

    def inquiries(self) -> Iterator[Task]:
        """These come last, and look for other faults among the cases that were excused."""
        until = time.time() + max(_INQUIRY_SECONDS, _INQUIRY_SHARE * (time.time() - self.session.began))
        for run in self.runs.values():
            yield from (partial(self._inquire, run, fault, until) for fault in sorted(run.campaign.known.entries))

    def conclude(self) -> None:
        for run in self.runs.values():
            # A kind that fails the run is not also stale, though an entry's own case has stopped showing it.
            new = {fault for fault, finding in run.campaign.tally.findings.items() if not finding.reason}
            for check, kind in sorted(new.intersection(run.stale)):
                run.stale = [fault for fault in run.stale if fault != (check, kind)]
                self.session.notes.append(
                    f"{check} ({kind}): an entry's own case passes now, so that entry excuses nothing, "
                    "but another case fails; --update-baseline replaces the entry"
                )
        # An entry that names no subject is from before generated cases were recorded.
        wide = sum(None in (entry.passed, entry.written_for) and entry.key in self.shown for entry, _ in self.entries)
        if wide and not str(self.session.settings.baseline).startswith(BUILTIN):
            self.session.notes.append(
                f"{self.path}: {plural(wide, 'known failure')} without a full record of the cases that passed, "
                "which may excuse a wider fault; --update-baseline adds the record"
            )

    def _read(self) -> list[tuple[Known, Value | None]]:
        if self.path and not self.path.exists():
            raise UsageError(f"{self.path}: there is no such baseline; to write it, run with --update-baseline")
        return read_baseline(self.path) if self.path else []

    def _is_own(self, entry: Known) -> bool:
        """The subjects of one config may share a file."""
        settings = self.session.settings
        if not (settings.name or settings.together) or not entry.written_for:
            return True
        written_for = plain_spelling(entry.written_for, settings)
        if written_for in (settings.name, plain_spelling(settings.spec, settings)):
            return True
        specs = (plain_spelling(settings.name_of(spec), settings) for spec in settings.others.values())
        return written_for not in (*settings.others, *specs)

    def _replay(self, run: SuiteRun, entry: Known, case: Value | None, supervisor: Supervisor) -> None:
        if entry.file and (case := self._from_file(entry.suite, entry.file)) is None:
            cause = "is not among the corpus's files" if entry.suite in self.corpora else "needs --corpus"
            self._without_case(run, entry, f"{entry.file.path} {cause}")
            return
        assert case is not None
        shown, judgement = run.campaign.acknowledge(supervisor, entry.fault, case, _excuse(entry, case))
        if shown:
            self.shown[entry.key] = shown
        elif why := _why_untested(entry, judgement):
            self.session.notes.append(f"the known failure of {entry.check} ({entry.kind}) did not occur: {why}")
        elif entry.file and entry.file.digest != case_digest(case):
            self._without_case(run, entry, f"{entry.file.path} has changed, and no longer shows it")
        else:
            self.stale.add(entry.key)
            run.stale.append(entry.fault)

    def _from_file(self, suite: str, file: InFile) -> Value | None:
        """Only `--corpus` chooses the files that are read, never a baseline."""
        corpus = self.corpora.get(suite)
        if corpus and (path := next((each for each in corpus.fates if corpus.name(each) == file.path), None)):
            with suppress(LeftOut):
                caps, windows = corpus.run.campaign.tester.caps, (file.window,) if file.window else ()
                return next(iter(corpus.suite.from_file(path.name, corpus_text(path), caps, windows)), None)
        return None

    def _without_case(self, run: SuiteRun, entry: Known, cause: str) -> None:
        """A file that is edited or removed says nothing about the subject."""
        run.campaign.known.entries.setdefault(entry.fault, []).append(_excuse(entry, None))
        self.session.notes.append(
            f"the known failure of {entry.check} ({entry.kind}) was not replayed: {cause}. It still excuses its fault; "
            "--update-baseline with --corpus finds it another case, or removes it"
        )

    def _inquire(self, run: SuiteRun, fault: Fault, until: float, supervisor: Supervisor) -> None:
        campaign, inquiry = run.campaign, Inquiry(run.campaign, supervisor, fault, self.session.notes)
        if shown := inquiry.regression():
            campaign.widen(fault, shown, f"this {GENERATED} case")
        with supervisor.until(self.session.ends):
            if stranger := next(inquiry.strangers(campaign.known.entries[fault], until), None):
                failure = stranger[0].judgement.failure(fault)
                campaign.record(fault, *stranger, message=f"{failure and failure.message}; {_ANOTHER}")


def _excuse(entry: Known, case: Value | None) -> Entry:
    passed = frozenset(" ".join((entry.passed or {}).values()).split())
    if entry.file:
        return Entry(entry.reason, passed, entry.file.shrunk_to, None)
    assert case is not None
    return Entry(entry.reason, passed, bulk(case), case)


def _why_untested(entry: Known, judgement: Judgement) -> str | None:
    if judgement.unavailable or entry.depends_on or judgement.kit_fault:
        return judgement.unavailable or f"it depends on {entry.depends_on or 'a fault in the kit'}"
    crashed = judgement.outcome == "crashed" and judgement.judged[0]
    first = dict(judgement.silenced).get(entry.check) or (crashed != entry.check and crashed)
    return f"{first} failed first" if first else None


def _locate(name: str) -> Path:
    if not name.startswith(BUILTIN):
        return Path(name)
    own = {BUILTIN + path.stem: path for path in sorted(shipped("baselines").glob("*.json"))}
    if name not in own:
        raise UsageError(f'there is no baseline "{name}"; {suggest(name, own)}')
    return own[name]
