"""`--update-baseline`: add what was found and drop what is stale. Reasons, and entries that were not tried, stay."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from msgspec.structs import replace

from conformance.contracts.values import Value
from conformance.engine import codec
from conformance.engine.causes import Shown
from conformance.engine.display import plural
from conformance.engine.errors import UsageError
from conformance.engine.files import json_text, locked, write_text
from conformance.engine.judge import HANG, Fault
from conformance.engine.known import GENERATED, Entry, Examined, bulk, case_digest
from conformance.engine.strangers import Inquiry, alike
from conformance.engine.supervisor import Supervisor
from conformance.runner.baseline import BUILTIN, Baseline, BaselineFile, InFile, Known, read_baseline
from conformance.runner.corpus import CorpusRun
from conformance.runner.session import Session, SuiteRun, Task
from conformance.runner.spelling import plain_spelling

_LOCK_SECONDS = 60
_UNEXPLAINED = "Not explained yet: "
# A second pass shows whether the subject fails by chance.
_PASSES = 2


class BaselineUpdate(Baseline):
    def __init__(self, session: Session, runs: list[SuiteRun], corpora: Sequence[CorpusRun], *, again: bool) -> None:
        """`again` searches the very cases that a run with the baseline will, so that nothing in them is new then."""
        if not session.settings.baseline or session.settings.baseline.startswith(BUILTIN):
            raise UsageError("--update-baseline needs --baseline FILE, a file of your own")
        super().__init__(session, runs, corpora)
        self.subject = plain_spelling(session.subject, session.settings)
        self._refuse_other_subjects()
        self._again, self.grew = again, False
        # The cases for new entries, each with its origin.
        self._found: defaultdict[Fault, list[tuple[Shown, str]]] = defaultdict(list)
        # Entries whose file no longer shows their fault. One that is found again inherits the reason.
        self._lapsed: list[Known] = []
        for run in runs:
            run.campaign.known.examined = defaultdict(list)

    @property
    def repeats(self) -> dict[str, int]:
        return dict.fromkeys(super().repeats if self._again else self.runs, _PASSES)

    @property
    def is_settled(self) -> bool:
        """A run with the baseline as it now stands will meet only the cases that this one met."""
        return not self.grew and not self.stale and self.repeats.keys() == super().repeats.keys()

    def inquiries(self) -> Iterator[Task]:
        for run in self.runs.values():
            yield from (partial(self._inquire, run, fault, math.inf) for fault in sorted(run.campaign.tally.findings))

    def conclude(self) -> None:
        assert self.path
        if self.session.interrupted:
            return
        with locked(self.path, _LOCK_SECONDS, "another run does not finish updating it"):
            # Read again, since another run or an editor may have written it while this one searched.
            everyones = [entry for entry, _ in self._read()]
            stored = list(filter(self._is_own, everyones))
            kept = [entry for entry in stored if entry.key not in self.stale]
            renewed = [self._renewed(entry) for entry in kept]
            new = (self._entry(fault, *each) for fault, found in self._found.items() for each in found)
            entries = {entry.key: entry for entry in (*new, *renewed)}
            known = [*entries.values(), *(entry for entry in everyones if entry not in stored)]
            known.sort(key=lambda entry: (entry.fault, entry.key, entry.written_for or ""))
            write_text(self.path, json_text(codec.encode(BaselineFile(1, tuple(known)))))
        for entry in entries.values():
            findings = self.runs[entry.suite].campaign.tally.findings if entry.suite in self.runs else {}
            if entry.fault in findings and not findings[entry.fault].reason:
                findings[entry.fault] = replace(findings[entry.fault], reason=entry.reason, widens=False)
        for run in self.runs.values():
            run.stale.clear()
        count = len(entries) - len({entry.key for entry in renewed})
        widened = sum(was.reason != now.reason for was, now in zip(kept, renewed, strict=True))
        self.grew = bool(count or widened)
        if self._again and not self.grew:
            return
        added = f"{plural(count, 'known failure')} added" + f", {widened} widened" * bool(widened)
        added += " (give each a reason)" * bool(count or widened)
        self.session.notes.append(f"{self.path}: {added}, {len(stored) - len(kept)} removed, {len(kept)} kept")
        gone = (entry for entry in stored if entry.key in self.stale)
        self.session.notes += [f"removed {entry.check} ({entry.kind}): {entry.reason}" for entry in gone]

    def _read(self) -> list[tuple[Known, Value | None]]:
        return read_baseline(self.path) if self.path and self.path.exists() else []

    def _refuse_other_subjects(self) -> None:
        refused, settings = f"{self.path} was not updated", self.session.settings
        spec = plain_spelling(settings.spec, settings)
        for entry, _ in self.entries:
            if entry.written_for and plain_spelling(entry.written_for, settings) not in (self.subject, spec):
                raise UsageError(
                    f"{refused}: it is for {entry.written_for}, and this run is of {self.subject}; name it with "
                    f'--subject. If they are the same, change "writtenFor" to "{self.subject}"'
                )
            # Old entries name no subject, but the reference has no known faults.
            if not entry.written_for and spec.partition(":")[0] == "reference":
                raise UsageError(f"{refused}: this run is of the kit's reference; name your subject with --subject")

    def _without_case(self, run: SuiteRun, entry: Known, cause: str) -> None:
        if entry.suite in self.corpora:
            self._lapsed.append(entry)
            self.stale.add(entry.key)
        else:
            super()._without_case(run, entry, cause)

    def _inquire(self, run: SuiteRun, fault: Fault, until: float, supervisor: Supervisor) -> None:
        campaign, inquiry = run.campaign, Inquiry(run.campaign, supervisor, fault, self.session.notes)
        finding, shown = campaign.tally.findings[fault], campaign.shown[fault]
        if not (entries := campaign.known.entries.get(fault)):
            if not finding.reproduced:
                return
            self._found[fault].append((shown, finding.origin))
            entries = [Entry("", frozenset(), bulk(shown.case), None if _is_file(finding.origin) else shown.case)]
        self._found[fault] += inquiry.strangers(entries, until)
        if regression := inquiry.regression():
            campaign.widen(fault, regression, f"a {GENERATED} case")

    def _renewed(self, entry: Known) -> Known:
        """With this run's record, if its fault occurred."""
        campaign = self.runs[entry.suite].campaign if entry.suite in self.runs else None
        fault = self.shown.get(entry.key, entry.fault)
        if not campaign or not (finding := campaign.tally.findings.get(fault)):
            return entry
        entry = replace(entry, kind=fault[1], written_for=self.subject)
        if finding.widens and not self._found[fault]:
            origin = "a file of the corpus" if _is_file(finding.origin) else finding.origin
            entry = replace(entry, reason=f"{_UNEXPLAINED}{origin} fails too. Before: {entry.reason}")
        return replace(entry, passed=_passed(entry, campaign.known.examined or {}))

    def _entry(self, fault: Fault, shown: Shown, origin: str) -> Known:
        size, failure = bulk(shown.case), shown.judgement.failure(fault)
        assert failure
        if _is_file(origin):  # the message may quote it
            file = self._in_file(fault, origin, size)
            entry = Known(*fault, f"{_UNEXPLAINED}it fails on {file.path}", file=file)
        else:
            entry = Known(*fault, _UNEXPLAINED + failure.message, codec.encode(shown.case))
        same = (old for old in self._lapsed if old.fault == fault and old.file and alike(old.file.shrunk_to, size))
        entry = replace(entry, reason=next(same, entry).reason, written_for=self.subject)
        return replace(entry, passed=_passed(entry, self.runs[entry.suite].campaign.known.examined or {}))

    def _in_file(self, fault: Fault, origin: str, size: int) -> InFile:
        corpus = self.corpora[fault[0].partition(".")[0]]
        examined: Mapping[str, list[Examined]] = corpus.run.campaign.known.examined or {}
        # A file's first case is examined under the file's name.
        named = ((name, examined.get(f"file {name}")) for name in map(corpus.name, corpus.fates))
        name = next(name for name, cases in named if cases and cases[0].origin == origin)
        seen = (each for cases in examined.values() for each in cases)
        digest = next(each.digest for each in seen if each.origin == origin and fault in each.failed)
        files = [InFile(name, digest, size, window) for window in corpus.windows] or [InFile(name, digest, size)]
        cases = ((file, self._from_file(corpus.run.name, file)) for file in files)
        return next((file for file, case in cases if case and case_digest(case) == digest), files[0])


def _is_file(origin: str) -> bool:
    return origin.startswith("file ")


def _passed(entry: Known, examined: Mapping[str, list[Examined]]) -> dict[str, str]:
    passed = {name: digests for name, digests in (entry.passed or {}).items() if name not in examined}
    repeated = [each for cases in examined.values() for each in cases if each.origin == GENERATED]
    failing = {each.digest for each in repeated if entry.fault in each.failed}
    by_chance = any(each.digest in failing and entry.fault not in each.failed for each in repeated)
    for name, cases in examined.items():
        if (generated := cases[0].origin == GENERATED) and (by_chance or entry.depends_on or entry.kind == HANG):
            continue
        held = Counter(each.digest for each in cases if entry.check in each.judged and entry.fault not in each.failed)
        if digests := [digest for digest, count in held.items() if count >= (_PASSES if generated else 1)]:
            passed[name] = " ".join(digests)
    return dict(sorted(passed.items()))
