"""Baselines: the promises that a subject is known to break. Each entry is replayed, since a search may miss it."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta
from msgspec.structs import replace

from conformance.contracts.values import JsonObject, Value
from conformance.engine import codec
from conformance.engine.check import ANY_KIND
from conformance.engine.display import plural
from conformance.engine.errors import UsageError, suggest
from conformance.engine.files import json_text, locked, shipped, write_text
from conformance.engine.judge import Fault, Judgement
from conformance.engine.known import Entry, Examined
from conformance.engine.supervisor import Supervisor
from conformance.runner.session import Session, SuiteRun, Task
from conformance.suites import all_suites, get_suite

BUILTIN = "builtin:"
_LOCK_SECONDS = 60


class Known(Value):
    check: str
    kind: str
    reason: Annotated[str, Meta(pattern=r"\S")]
    input: JsonObject
    # What decides whether it fails, apart from the subject's code. Such an entry is never stale.
    depends_on: str | None = None
    # The fixed cases and corpus files that did not show the fault, each with a digest. It excuses none of these.
    passed: dict[str, str] | None = None

    @property
    def suite(self) -> str:
        return self.check.partition(".")[0]

    @property
    def fault(self) -> Fault:
        return self.check, self.kind


class BaselineFile(Value):
    schema_version: Literal[1]
    known: tuple[Known, ...]


def read_baseline(path: Path) -> list[tuple[Known, Value]]:
    entries = codec.read(path, BaselineFile).known
    ids = [check.id for suite in all_suites() for check in suite.checks]
    cases: dict[Fault, tuple[Known, Value]] = {}
    for index, entry in enumerate(entries):
        place = f"{path}: known[{index}]"
        if entry.check not in ids:
            raise UsageError(f'{place}: there is no check "{entry.check}"; {suggest(entry.check, ids)}')
        if entry.fault in cases:
            raise UsageError(f"{place}: an earlier entry has the same check and kind; keep one")
        cases[entry.fault] = entry, codec.decode(entry.input, get_suite(entry.suite).case_type, f"{place}.input")
    return list(cases.values())


class Baseline:
    def __init__(self, session: Session, runs: list[SuiteRun], *, update: bool = False) -> None:
        name = session.settings.baseline
        if update and (not name or name.startswith(BUILTIN)):
            raise UsageError("--update-baseline needs --baseline FILE, a file of your own")
        self.session, self.runs = session, {run.name: run for run in runs}
        self.path = _locate(name) if name else None
        self.entries = read_baseline(self.path) if self.path and (self.path.exists() or not update) else []
        self.updating = update
        # The fault that each entry's case showed in this run. It differs for an entry that names no kind.
        self._shown: dict[Fault, Fault] = {}
        for run in runs:
            run.campaign.known.listed = {entry.fault for entry, _ in self.entries}
            run.campaign.known.examined = {} if update else None

    def tasks(self) -> Iterator[Task]:
        """These come first, so that the search knows which faults it need not find."""
        for entry, case in self.entries:
            if (run := self.runs.get(entry.suite)) and entry.check in run.campaign.wanted:
                yield partial(self._replay, run, entry, case)

    def update(self) -> None:
        """Add what was found and drop what is stale. Reasons, and entries that this run did not try, are kept."""
        assert self.path
        stale = {fault for run in self.runs.values() for fault in run.stale}
        with locked(self.path, _LOCK_SECONDS, "another run does not finish updating it"):
            # Read again, since another run or an editor may have written it while this one searched.
            stored = [entry for entry, _ in read_baseline(self.path)] if self.path.exists() else []
            kept = {self._shown.get(entry.fault, entry.fault): entry for entry in stored if entry.fault not in stale}
            entries = kept | {entry.fault: entry for run in self.runs.values() for entry in _found(run, kept)}
            document = BaselineFile(1, tuple(entries[fault] for fault in sorted(entries)))
            write_text(self.path, json_text(codec.encode(document)))
        new = len(entries) - len(kept)
        widened = sum(entries[fault].reason != entry.reason for fault, entry in kept.items())
        added = f"{plural(new, 'known failure')} added" + f", {widened} widened" * bool(widened)
        added += " (give each a reason)" * bool(new or widened)
        self.session.notes.append(f"{self.path}: {added}, {len(stored) - len(kept)} removed, {len(kept)} kept")

    def conclude(self) -> None:
        if self.updating and not self.session.interrupted:
            self.update()
        elif wide := sum(entry.passed is None and entry.fault in self._shown for entry, _ in self.entries):
            own = not str(self.session.settings.baseline).startswith(BUILTIN)
            self.session.notes += own * [
                f"{self.path}: {plural(wide, 'known failure')} without a record of the cases that passed, "
                "so a wider fault is excused too; --update-baseline adds the record"
            ]

    def _replay(self, run: SuiteRun, entry: Known, case: Value, supervisor: Supervisor) -> None:
        excuse = Entry(entry.reason, frozenset((entry.passed or {}).values()))
        shown, judgement = run.campaign.acknowledge(supervisor, entry.fault, case, excuse)
        if shown:
            self._shown[entry.fault] = shown
            # An update gives each kind an entry of its own.
            if entry.kind == ANY_KIND and entry.passed is None and not self.updating:
                run.campaign.known.of_any_kind[entry.check] = excuse
        elif why := _why_untested(entry, judgement):
            self.session.notes.append(f"the known failure of {entry.check} ({entry.kind}) did not occur: {why}")
        else:
            run.stale.append(entry.fault)


def _why_untested(entry: Known, judgement: Judgement) -> str | None:
    if judgement.unavailable or entry.depends_on or judgement.kit_fault:
        return judgement.unavailable or f"it depends on {entry.depends_on or 'a fault in the kit'}"
    crashed = judgement.outcome == "crashed" and judgement.judged[0]
    first = dict(judgement.silenced).get(entry.check) or (crashed != entry.check and crashed)
    return f"{first} failed first" if first else None


def _found(run: SuiteRun, kept: Mapping[Fault, Known]) -> Iterator[Known]:
    """An entry for each finding, which is known from now on."""
    run.stale.clear()
    findings = run.campaign.tally.findings
    for fault, finding in sorted(findings.items()):
        if (old := kept.get(fault)) or (finding.reproduced and finding.input is not None):
            entry = old or Known(*fault, f"Not explained yet: {finding.message}", finding.input or {})
            if finding.widens:
                entry = replace(entry, reason=f"Not explained yet: {finding.origin} fails too. Before: {entry.reason}")
            findings[fault] = replace(finding, reason=entry.reason, widens=False)
            yield replace(entry, kind=fault[1], passed=_passed(entry, fault, run.campaign.known.examined or {}))


def _passed(entry: Known, fault: Fault, examined: Mapping[str, Examined]) -> dict[str, str]:
    earlier = {name: digest for name, digest in (entry.passed or {}).items() if name not in examined}
    now = {
        name: seen.digest for name, seen in examined.items() if entry.check in seen.judged and fault not in seen.failed
    }
    return dict(sorted((earlier | now).items()))


def _locate(name: str) -> Path:
    if not name.startswith(BUILTIN):
        return Path(name)
    own = {BUILTIN + path.stem: path for path in sorted(shipped("baselines").glob("*.json"))}
    if name not in own:
        raise UsageError(f'there is no baseline "{name}"; {suggest(name, own)}')
    return own[name]
