"""A suite's fixed cases: running them, and holding their normalized reports against the snapshots."""

from functools import cached_property
from pathlib import Path

from conformance.engine import codec
from conformance.engine.errors import UsageError
from conformance.engine.files import shipped
from conformance.engine.results import CheckResult, Finding, Verdict
from conformance.engine.supervisor import Supervisor
from conformance.reports.snapshots import Snapshots, normalized, subject_folder, suite_folder
from conformance.runner.saving import command
from conformance.runner.session import Session, SuiteRun


class FixedRun:
    def __init__(self, session: Session, run: SuiteRun) -> None:
        self.session, self.run, self.bench = session, run, run.campaign.bench
        fixtures = Path(session.settings.fixtures) if session.settings.fixtures else None
        if fixtures and not fixtures.is_dir():
            raise UsageError(f"--fixtures {fixtures}: no such folder")
        self.cases = self.bench.suite.fixed(self.bench.caps, fixtures)

    def __call__(self, supervisor: Supervisor) -> None:
        measured = []
        for name, case in self.cases.items():
            judgement = self.run.campaign.examine(supervisor, case, f"fixed case {name}", observe=True)
            measured.append((case, judgement.measured))
            if not (judgement.unavailable or judgement.kit_fault):
                failed = sorted(f"{failure.check} ({failure.kind})" for failure in judgement.failures)
                self.run.fixed[name] = normalized({"observed": judgement.observed, "failed": failed})
        self.run.metrics = self.bench.suite.summarize(measured)

    @cached_property
    def key(self) -> Path:
        session = self.session
        # A subject named by an absolute path keeps its snapshots when the checkout moves.
        here = f"{Path(session.settings.cwd or '').resolve()}/"
        subject = session.identity.stands_for or session.subject.replace(here, "").replace(":./", ":")
        suite = suite_folder(self.run.name, codec.encode(self.bench.caps), codec.encode(self.cases))
        return Path(subject_folder(subject), suite)

    @property
    def own(self) -> Snapshots:
        """The user's snapshots: the only ones that are ever written."""
        return Snapshots(Path(self.session.settings.snapshots) / self.key)

    def compare(self, *, without: Verdict = "NOT_CLAIMED") -> None:
        """Decide the snapshot check. `without` is its verdict if there are no snapshots yet."""
        check = self.bench.suite.snapshot
        if check.id not in self.run.campaign.wanted:
            return
        snapshots = self.own if self.own.exist else Snapshots(shipped("snapshots") / self.key)
        update = command(self.session.settings, "snapshot", "--update")
        findings = [
            Finding(name, "\n".join([*changes, f"if this is intended: {update}"]), shown=(str(snapshots.path(name)),))
            for name, report in self.run.fixed.items()
            if snapshots.exist and (changes := snapshots.changes(name, report))
        ]
        verdict: Verdict = "PASS"
        message = ""
        if findings:
            verdict, message = "FAIL", f"{findings[0].kind}: {findings[0].message.splitlines()[0]}"
        elif not snapshots.exist:
            verdict, message = without, f"no snapshots yet for these capabilities and fixtures; to lock them: {update}"
            if without == "NOT_CLAIMED" and message not in self.session.notes:
                self.session.notes.append(message)
        elif len(self.run.fixed) < len(self.cases):
            verdict, message = "UNPROVEN", self.run.campaign.tally.unavailable or "not every fixed case ran"
        examples = len(self.run.fixed) if snapshots.exist else 0
        self.run.decided[check.id] = CheckResult(
            check.id, check.level, verdict, check.rule, examples, message=message, findings=tuple(findings)
        )
