"""Holding normalized reports against one subject's snapshots."""

from collections.abc import Mapping
from pathlib import Path

from conformance.contracts.values import Json, JsonObject
from conformance.engine.check import Check
from conformance.engine.files import shipped
from conformance.engine.results import CheckResult, Finding, Verdict
from conformance.reports.snapshots import Snapshots, subject_folder, suite_folder
from conformance.runner.saving import command
from conformance.runner.session import Session
from conformance.runner.settings import Settings


class Lock:
    def __init__(self, session: Session, name: str, capabilities: JsonObject, cases: Json) -> None:
        self.session = session
        # A subject named by an absolute path keeps its snapshots when the checkout moves.
        here = f"{Path(session.settings.cwd or '').resolve()}/"
        subject = session.identity.stands_for or session.subject.replace(here, "").replace(":./", ":")
        self.key = Path(subject_folder(subject), suite_folder(name, capabilities, cases))
        # The user's snapshots: the only ones that are ever written.
        self.own = Snapshots(Path(session.settings.snapshots) / self.key)

    @property
    def current(self) -> Snapshots:
        return self.own if self.own.exist else Snapshots(shipped("snapshots") / self.key)

    def result(self, check: Check, reports: Mapping[str, Json], without: Verdict) -> CheckResult:
        """`without` is the verdict if there are no snapshots yet."""
        snapshots = self.current
        update = _update_command(self.session.settings)
        if not snapshots.exist:
            message = f"no snapshots yet for these capabilities and fixtures; to lock them: {update}"
            if without == "NOT_CLAIMED" and message not in self.session.notes:
                self.session.notes.append(message)
            return CheckResult(check.id, check.level, without, check.rule, message=message)
        findings = tuple(
            Finding(name, "\n".join([*changes, f"if this is intended: {update}"]), shown=(str(snapshots.path(name)),))
            for name, report in reports.items()
            if (changes := snapshots.changes(name, report))
        )
        message = f"{findings[0].kind}: {findings[0].message.splitlines()[0]}" if findings else ""
        verdict: Verdict = "FAIL" if findings else "PASS"
        return CheckResult(check.id, check.level, verdict, check.rule, len(reports), message=message, findings=findings)


def _update_command(settings: Settings) -> str:
    """With each option that decides what is locked, or where."""
    given = ((name, getattr(settings, name)) for name in ("baseline", "fixtures", "snapshots"))
    words = (word for name, value in given if value != getattr(Settings(), name) for word in (f"--{name}", value))
    return command(settings, "snapshot", "--update", *words)
