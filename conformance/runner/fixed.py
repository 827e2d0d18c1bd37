"""A suite's fixed cases: running them, and holding their normalized reports against the snapshots."""

from pathlib import Path

from msgspec.structs import replace

from conformance.engine import codec
from conformance.engine.errors import UsageError
from conformance.engine.results import Verdict
from conformance.engine.suite import REFUSED
from conformance.engine.supervisor import Supervisor
from conformance.reports.snapshots import normalized
from conformance.runner.locking import Lock
from conformance.runner.session import Session, SuiteRun


class FixedRun:
    def __init__(self, session: Session, run: SuiteRun) -> None:
        self.run, self.bench = run, run.campaign.bench
        fixtures = session.settings.fixtures_folder
        if fixtures and not fixtures.is_dir():
            raise UsageError(f"--fixtures {fixtures}: no such folder")
        self.cases = self.bench.suite.fixed(self.bench.caps, fixtures)
        self.lock = Lock(session, run.name, codec.encode(self.bench.caps), codec.encode(self.cases))

    def __call__(self, supervisor: Supervisor) -> None:
        measured = []
        for name, case in self.cases.items():
            judgement = self.run.campaign.examine(supervisor, case, f"fixed case {name}", observe=True)
            measured.append((case, judgement.measured))
            if not (judgement.unavailable or judgement.kit_fault):
                failed = sorted(f"{failure.check} ({failure.kind})" for failure in judgement.failures)
                self.run.fixed[name] = normalized({"observed": judgement.observed, "failed": failed})
        self.run.metrics = self.bench.suite.summarize(measured)

    def update(self) -> list[Path]:
        """Rewrite the snapshots, and give the paths that were written."""
        tally = self.run.campaign.tally
        if tally.refusal and tally.count(situation=REFUSED) == tally.count():
            self.run.unproven.append("no snapshot was written, since the subject refused every fixed case")
            return []
        return self.lock.own.update(self.run.fixed)

    def compare(self, *, without: Verdict = "NOT_CLAIMED") -> None:
        """Decide the snapshot check. `without` is its verdict if there are no snapshots yet."""
        check = self.bench.suite.snapshot
        if check.id in self.run.campaign.wanted:
            result = self.lock.result(check, self.run.fixed, without)
            snapshots = self.lock.current
            missed = [name for name in self.cases if name not in self.run.fixed and snapshots.path(name).exists()]
            if result.verdict == "PASS" and missed:
                reason = self.run.campaign.tally.unavailable or f"the fixed case {missed[0]} did not run"
                result = replace(result, verdict="UNPROVEN", message=reason)
            self.run.decided[check.id] = result
