"""A suite's fixed cases: running them, and holding their normalized reports against the snapshots."""

from pathlib import Path

from conformance.contracts.values import Value
from conformance.engine import codec
from conformance.engine.errors import UsageError
from conformance.engine.fixtures import find_fixtures
from conformance.engine.results import Verdict
from conformance.engine.suite import REFUSED, AnySuite
from conformance.engine.supervisor import Supervisor
from conformance.reports.snapshots import normalized
from conformance.runner.locking import Lock
from conformance.runner.session import Session, SuiteRun
from conformance.runner.snapshot_keys import snapshot_key


class FixedRun:
    def __init__(self, session: Session, run: SuiteRun) -> None:
        self.run, self.tester = run, run.campaign.tester
        suite, caps, fixtures = self.tester.suite, self.tester.caps, session.settings.fixtures_folder
        listings = _listings(suite, fixtures) if fixtures else []
        self.reads_fixtures = bool(listings) or suite.reads_fixtures
        cases = suite.fixed(caps, fixtures)
        shipped = suite.fixed(caps, None) if fixtures else cases
        self.cases = {**cases, **_own_cases(suite, listings)}
        self.lock = Lock(session, run.name, snapshot_key(run.name, codec.encode(caps), cases, shipped))

    def __call__(self, supervisor: Supervisor) -> None:
        measured = []
        for name, case in self.cases.items():
            judgement = self.run.campaign.examine(supervisor, case, f"fixed case {name}", observe=True)
            measured.append((case, judgement.measured))
            if not (judgement.unavailable or judgement.kit_fault):
                failed = sorted(f"{failure.check} ({failure.kind})" for failure in judgement.failures)
                self.run.fixed[name] = normalized({"observed": judgement.observed, "failed": failed})
        self.run.metrics = self.tester.suite.summarize(measured)

    def update(self) -> list[Path]:
        """Rewrite the snapshots, and give the paths that were written."""
        tally = self.run.campaign.tally
        if tally.refusal and tally.count(situation=REFUSED) == tally.count():
            self.run.unproven.append("no snapshot was written, since the subject refused every fixed case")
            return []
        written = self.lock.update(self.run.fixed)
        self.lock.note_versions(self.tester)
        return written

    def compare(self, *, without: Verdict = "NOT_CLAIMED") -> None:
        """Decide the snapshot check. `without` is its verdict if there are no snapshots yet."""
        check = self.tester.suite.snapshot
        if check.id in self.run.campaign.wanted:
            why = self.run.campaign.tally.unavailable
            missed = (name for name in self.cases if name not in self.run.fixed)
            unjudged = {name: why or f"the fixed case {name} did not run" for name in missed}
            self.run.decided[check.id] = self.lock.result(check, self.run.fixed, without, unjudged)


def _listings(suite: AnySuite, folder: Path) -> list[Path]:
    return find_fixtures(folder, "", lambda data: data.get("suite") == suite.name and "cases" in data, required=False)


def _own_cases(suite: AnySuite, listings: list[Path]) -> dict[str, Value]:
    """The user's cases. A folder may also hold copies of the kit's."""
    shipped = suite.read_cases(suite.listing) if listings and suite.listing else {}
    origins: dict[str, Path] = {}
    own = {}
    for path in listings:
        for name, case in suite.read_cases(path).items():
            if case != shipped.get(name):
                if origins.setdefault(name, path) != path:
                    raise UsageError(f'{path}: {origins[name]} has a case "{name}" too; rename one')
                own[name] = case
    return own
