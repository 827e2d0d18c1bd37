"""One suite's run on one subject: take cases from any source, count them, and make a finding of each new fault."""

import threading
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import msgspec

from conformance.contracts.values import Value
from conformance.engine import codec
from conformance.engine.judge import HANG, Bench, Fault, Judgement
from conformance.engine.pace import Pace
from conformance.engine.reduction import Reduction
from conformance.engine.results import Finding
from conformance.engine.search import Search
from conformance.engine.shrink import weight
from conformance.engine.supervisor import Cancelled, Supervisor
from conformance.engine.tally import Tally
from conformance.engine.worker import Started

# Each of these costs a timeout or a restart. Past this many, more cases would tell little and take long.
MAX_LOSSES = 25
# How many cases are tried for a fault, in the hope of one that fails by itself.
_MOST_CLAIMS = 3
Shown = tuple[Value, Judgement]


@dataclass(frozen=True)
class Limits:
    timeout: float
    shrink_seconds: float
    deadline: float | None = None
    # End the search at the first finding.
    first_only: bool = False

    @property
    def expired(self) -> bool:
        return self.deadline is not None and time.time() > self.deadline


class Campaign:
    """Several supervisors may work on one campaign at once, each from its own thread."""

    def __init__(self, bench: Bench, wanted: frozenset[str], limits: Limits) -> None:
        self.bench, self.wanted, self.limits = bench, wanted, limits
        self.tally, self.pace = Tally(), Pace(bench, limits.timeout)
        self.cases = self.losses = 0
        # The time that the subject took.
        self.seconds = 0.0
        # Faults whose case does not fail by itself, and for which the search goes on.
        self.reopened: set[Fault] = set()
        self._claims: Counter[Fault] = Counter()
        self._lock = threading.Lock()

    @property
    def exhausted(self) -> bool:
        return self.losses >= MAX_LOSSES

    @property
    def over(self) -> bool:
        return self.exhausted or self.limits.expired or (self.limits.first_only and bool(self.tally.findings))

    def examine(self, supervisor: Supervisor, case: Value, origin: str, *, observe: bool = False) -> Judgement:
        """Judge one given case."""
        limit = self.bench.limit(case, self.pace.patience)
        judgement = supervisor.judge(self.bench, case, limit, observe=observe)
        judgement = self.pace.excused(supervisor, case, limit, judgement)
        self._count(judgement)
        for fault in [each.fault for each in judgement.failures if self._claim(each.fault, case, judgement, origin)]:
            self._reduce(supervisor, fault, case)
        return judgement

    def acknowledge(self, supervisor: Supervisor, fault: Fault, case: Value, reason: str) -> Judgement:
        """Replay a known failure. If it still occurs, it stands as the finding for its fault."""
        judgement = supervisor.judge(self.bench, case, self.bench.limit(case, self.limits.timeout), observe=True)
        self._count(judgement)
        if judgement.failure(fault):
            with self._lock:
                finding = self._finding(fault, case, judgement, "baseline")
                self.tally.findings[fault] = msgspec.structs.replace(finding, reason=reason)
        return judgement

    def search(self, supervisor: Supervisor, seed: int, examples: int) -> None:
        """Judge generated cases. After a finding, the search goes on for the other faults."""
        with supervisor.until(self.limits.deadline, self.pace.silences.append):
            while examples > 0 and not self.over:
                losses = self.losses
                generated, smallest = self._round(supervisor, seed, examples)
                # All are claimed first, so that running out of time on one loses no other.
                for fault in [fault for fault, found in smallest.items() if self._claim(fault, *found, "generated")]:
                    self._reduce(supervisor, fault, smallest[fault][0])
                if not smallest and losses == self.losses:
                    return
                seed, examples = seed + 1, examples - generated

    def _round(self, supervisor: Supervisor, seed: int, examples: int) -> tuple[int, dict[Fault, Shown]]:
        """Search up to a new fault. Gives the number of cases, and the smallest for each new fault."""
        with self._lock:
            found = frozenset(self.tally.findings) - self.reopened
        name, limits, pace = self.bench.suite.name, self.limits, self.pace
        shrinks = bool(limits.shrink_seconds)
        order = Search(name, seed, examples, pace.patience, self.wanted, found, limits.deadline, shrinks, pace.too_slow)
        smallest: dict[Fault, Shown] = {}
        generated = 0
        try:
            for started, judgement in self._generated(supervisor, order):
                assert started.case
                generated += started.generated
                self._count(judgement, started.generated)
                for failure in judgement.failures:
                    if failure.check in self.wanted and (fault := failure.fault) not in found:
                        best = smallest.setdefault(fault, (started.case, judgement))
                        if weight(started.case) < weight(best[0]):
                            smallest[fault] = started.case, judgement
        except Cancelled:
            for fault, shown in smallest.items():
                self._claim(fault, *shown, "generated")
            raise
        return generated, smallest

    def _generated(self, supervisor: Supervisor, order: Search) -> Iterator[tuple[Started, Judgement]]:
        """A timeout ends the search, and only then is the worker free to look into it."""
        late = []
        for started, judgement in supervisor.search(self.bench, order):
            if self.pace.timed_out(judgement):
                late.append((started, judgement))
            else:
                yield started, judgement
        for started, judgement in late:
            assert started.case
            yield started, self.pace.excused(supervisor, started.case, started.limit, judgement)

    def _count(self, judgement: Judgement, counts: bool = True) -> None:
        self.pace.note(judgement)
        with self._lock:
            self.losses += judgement.costly
            if counts:
                self.cases += 1
                self.seconds += judgement.seconds
                self.tally.add(judgement)

    def _claim(self, fault: Fault, case: Value, judgement: Judgement, origin: str) -> bool:
        """Record a new fault at once, so that no other thread shrinks it too and an interruption does not lose it."""
        with self._lock:
            if fault[0] not in self.wanted or (fault in self.tally.findings and fault not in self.reopened):
                return False
            self.reopened.discard(fault)
            self._claims[fault] += 1
            self.tally.findings[fault] = self._finding(fault, case, judgement, origin)
        return True

    def _reduce(self, supervisor: Supervisor, fault: Fault, case: Value) -> None:
        if not self.limits.shrink_seconds or self.limits.expired:
            return
        timeout, first, hangs = self.limits.timeout, self.tally.findings[fault], fault[1] == HANG

        # Further kinds of one check's violation are often one cause, and tell less.
        kinds = sum(check == fault[0] for check, _ in list(self._claims))
        seconds = self.limits.shrink_seconds / (1 if kinds <= 2 else 4)

        def attempt(candidate: Value) -> Judgement:
            limit = self.bench.limit(candidate, self.pace.leash if hangs else min(timeout, 4 * self.pace.leash))
            return supervisor.judge(self.bench, candidate, limit)

        def confirm(candidate: Value) -> Judgement:
            self._forget(supervisor)
            return supervisor.judge(self.bench, candidate, self.bench.limit(candidate, timeout), observe=True)

        # A budget must leave time to confirm the small case. If it does not, the case stays as it was found.
        latest = (self.limits.deadline or float("inf")) - 1.5 * supervisor.load_seconds - self.pace.leash
        with supervisor.until(self.limits.deadline):
            small = Reduction(self.bench, fault, attempt, confirm, min(time.time() + seconds, latest)).reduce(case)
            finding = self._finding(fault, small.case, small.judgement, first.origin) if small else first
            reproduced = small is not None and small.reproduced
            with self._lock:
                self.tally.findings[fault] = msgspec.structs.replace(finding, reproduced=reproduced)
                if not (reproduced or hangs) and self._claims[fault] < _MOST_CLAIMS:
                    self.reopened.add(fault)

    def _forget(self, supervisor: Supervisor) -> None:
        """A case is only a reproduction if it fails without the help of the cases before it."""
        supervisor.stop()

    def _finding(self, fault: Fault, case: Value, judgement: Judgement, origin: str) -> Finding:
        failure = judgement.failure(fault)
        assert failure
        shown = tuple(self.bench.suite.show(case))
        return Finding(
            failure.kind, failure.message, codec.encode(case), shown, judgement.observed, origin, judgement.output
        )
