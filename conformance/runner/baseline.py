"""Baselines: the promises that a subject is known to break. Each entry is replayed, since a search may miss it."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta
from msgspec.structs import replace

from conformance.contracts.values import JsonObject, Value
from conformance.engine import codec
from conformance.engine.display import plural
from conformance.engine.errors import UsageError, suggest
from conformance.engine.files import json_text, locked, shipped, write_text
from conformance.engine.judge import Fault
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

    def tasks(self) -> Iterator[Task]:
        """These come first, so that the search knows which faults it need not find."""
        for entry, case in self.entries:
            if (run := self.runs.get(entry.suite)) and entry.check in run.campaign.wanted:
                yield partial(self._replay, run, entry, case)

    def update(self) -> None:
        """Add what was found and drop what is stale. Reasons, and entries that this run did not try, are kept."""
        assert self.path
        stale = {(check, kind) for run in self.runs.values() for check, kind in run.stale}
        found: list[Known] = []
        for run in self.runs.values():
            run.stale.clear()
            findings = run.campaign.tally.findings
            for (check, kind), finding in sorted(findings.items()):
                if finding.reason is None and finding.reproduced and finding.input is not None:
                    findings[check, kind] = finding = replace(finding, reason=f"Not explained yet: {finding.message}")
                    found.append(Known(check, kind, finding.reason or "", finding.input or {}))
        with locked(self.path, _LOCK_SECONDS, "another run does not finish updating it"):
            # Read again, since another run or an editor may have written it while this one searched.
            stored = read_baseline(self.path) if self.path.exists() else []
            kept = {entry.fault: entry for entry, _ in stored if entry.fault not in stale}
            entries = {entry.fault: entry for entry in found} | kept
            document = BaselineFile(1, tuple(entries[fault] for fault in sorted(entries)))
            write_text(self.path, json_text(codec.encode(document)))
        new = len(entries) - len(kept)
        added = f"{plural(new, 'known failure')} added" + " (give each a reason)" * bool(new)
        self.session.notes.append(f"{self.path}: {added}, {len(stored) - len(kept)} removed, {len(kept)} kept")

    def _replay(self, run: SuiteRun, entry: Known, case: Value, supervisor: Supervisor) -> None:
        fault = entry.fault
        judgement = run.campaign.acknowledge(supervisor, fault, case, entry.reason)
        if judgement.failure(fault):
            return
        if entry.depends_on or judgement.unavailable or judgement.kit_fault:
            why = judgement.unavailable or f"it depends on {entry.depends_on or 'a fault in the kit'}"
            self.session.notes.append(f"the known failure of {entry.check} ({entry.kind}) did not occur: {why}")
        else:
            run.stale.append(fault)


def _locate(name: str) -> Path:
    if not name.startswith(BUILTIN):
        return Path(name)
    own = {BUILTIN + path.stem: path for path in sorted(shipped("baselines").glob("*.json"))}
    if name not in own:
        raise UsageError(f'there is no baseline "{name}"; {suggest(name, own)}')
    return own[name]
