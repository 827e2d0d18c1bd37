"""The case files and bug reports under `--out`. Names come from content, so two runs can share a folder."""

import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from conformance.engine import codec
from conformance.engine.campaign import Campaign
from conformance.engine.causes import grouped
from conformance.engine.errors import UsageError
from conformance.engine.files import json_text, short_hash, write_text
from conformance.engine.judge import HANG, Fault, Tester
from conformance.engine.machine_paths import relative
from conformance.engine.redaction import redacted
from conformance.engine.results import CheckResult, Finding, SavedCase
from conformance.reports.bugs import bug_report
from conformance.runner.saving import command
from conformance.runner.settings import Settings

# Adds to a finding what reproduces it without the kit, and gives the versions that it was found with.
Reproducer = Callable[[Tester, str, Finding], tuple[Finding, Mapping[str, str]]]


class FindingFiles:
    def __init__(self, settings: Settings, ending: str = ".json") -> None:
        self.settings, self.ending = settings, ending
        self.errors: list[str] = []
        # What this run wrote for each fault before it had its final case.
        self._drafts: dict[Fault, Path] = {}
        self._final: set[Path] = set()
        self._lock = threading.Lock()

    def draft(self, tester: Tester, versions: Mapping[str, str], fault: Fault, finding: Finding) -> None:
        """Save a finding the moment it is found, since the run may be killed."""
        check = next(check for check in tester.suite.checks if check.id == fault[0])
        result = CheckResult(check.id, check.level, "FAIL", check.rule)
        with self._lock:
            path, old = self._path(tester, check.id, finding), self._drafts.get(fault)
            if not finding.reason and (path == old or not path.exists()):
                self._save(tester, result, finding, versions)
                self._drafts[fault] = path
                if old and old != path and path.exists():
                    _remove(old)

    def conclude(self, campaign: Campaign, checks: Sequence[CheckResult], reproduce: Reproducer) -> list[CheckResult]:
        """Save the findings, with one bug report for each cause."""
        tester, by_id = campaign.tester, {check.id: check for check in checks}
        findings = {
            (check.id, each.kind): each for check in checks for each in check.findings if each.input is not None
        }
        new = {fault: campaign.shown[fault] for fault, finding in findings.items() if not finding.reason}
        for first, *rest in (
            *grouped(tester.suite, new),
            *([fault] for fault in findings if fault not in new),
        ):
            also = tuple(check + f" ({kind})" * (len(by_id[check].findings) > 1) for check, kind in rest)
            finding, versions = reproduce(tester, first[0], replace(findings[first], also_fails=also))
            for fault in rest:
                # It needs a case file of its own only if the first one's does not show it.
                other = findings[fault] = replace(findings[fault], part_of=first[0])
                if not new[first].judgement.failure(fault):
                    findings[fault] = self._save(tester, by_id[fault[0]], other, None)
            findings[first] = saved = self._save(
                tester, by_id[first[0]], finding, versions, {fault: findings[fault] for fault in rest}
            )
            for fault in rest:
                if not findings[fault].case:
                    findings[fault] = replace(findings[fault], case=saved.case, replay=saved.replay)
        self._final |= {Path(each.case).resolve() for each in findings.values() if each.case}
        for fault in findings:
            if (path := self._drafts.pop(fault, None)) and not self.errors:
                _remove(path, keep_case=path.resolve() in self._final, keep_report=not findings[fault].part_of)

        def with_saved(check: CheckResult) -> CheckResult:
            own = tuple(findings.get((check.id, each.kind), each) for each in check.findings)
            return replace(check, findings=own, case=own[0].case if own else None)

        return [with_saved(check) for check in checks]

    def save_kit_fault(self, details: str) -> Path:
        path = Path(self.settings.out, f"kit-fault-{short_hash(details)}.txt")
        self._write(path, redacted(details))
        return path

    def _path(self, tester: Tester, check: str, finding: Finding) -> Path:
        content = [finding.input, finding.kind, self.settings.subject_name, codec.encode(tester.caps)]
        return Path(self.settings.out, f"{check}-{short_hash(content)}{self.ending}")

    def _save(
        self,
        tester: Tester,
        check: CheckResult,
        finding: Finding,
        versions: Mapping[str, str] | None,
        others: Mapping[Fault, Finding] | None = None,
    ) -> Finding:
        """Without `versions`, it gets no bug report."""
        settings, capabilities, path = self.settings, codec.encode(tester.caps), self._path(tester, check.id, finding)
        case = SavedCase(
            check.suite,
            finding.input or {},
            1,
            check.id,
            finding.kind,
            finding.message,
            settings.subject_name,
            capabilities,
            finding.reproduced,
            settings.timeout_seconds if finding.kind == HANG else None,
        )
        if not self._write(path, json_text({"schemaVersion": 1} | codec.encode(redacted(case)))):
            return finding
        replay = command(settings, "replay", path.as_posix(), *["--strict"] * (check.level == "should"))
        finding = replace(finding, case=relative(path), replay=replay)
        if versions is not None:
            setting = redacted((versions, capabilities, others))
            report = bug_report(check, redacted(finding), settings.subject_name, *setting)
            self._write(path.with_suffix(".md"), report)
        return finding

    def _write(self, path: Path, text: str) -> bool:
        try:
            # Only a folder of our own is made to ignore itself: the user may have named one that holds their files.
            if not any(path.parent.glob("*")):
                write_text(path.parent / ".gitignore", "*\n")
            write_text(path, text)
        except (UsageError, OSError) as error:
            self.errors = self.errors or [f"--out {error}; name another folder"]
            return False
        return True


def _remove(case: Path, *, keep_case: bool = False, keep_report: bool = False) -> None:
    with suppress(OSError):
        if not keep_case:
            case.unlink(missing_ok=True)
        if not (keep_case and keep_report):
            case.with_suffix(".md").unlink(missing_ok=True)
