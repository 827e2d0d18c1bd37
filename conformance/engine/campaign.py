"""One suite's run on one subject: take cases from any source, count them, and make a finding of each new fault."""

import math
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from conformance.contracts.values import Value
from conformance.engine import codec
from conformance.engine.allowance import Allowance
from conformance.engine.causes import Shown
from conformance.engine.check import ANY_KIND
from conformance.engine.habits import HabitTally
from conformance.engine.judge import HANG, Failure, Fault, Judgement, Tester
from conformance.engine.known import GENERATED, Entry, KnownFaults
from conformance.engine.options import option_words, options_of
from conformance.engine.pace import Pace
from conformance.engine.reduction import Reduction
from conformance.engine.results import Finding
from conformance.engine.search import SHRINK_SECONDS, Search
from conformance.engine.shrink import weight
from conformance.engine.supervisor import Cancelled, Supervisor
from conformance.engine.tally import Tally
from conformance.engine.worker import Started

# Each of these costs a timeout or a restart. Past this many, more cases would tell little and take long.
MAX_LOSSES = 25
# After this many generated cases in a row that were unavailable, a subject is taken to be gone.
_MOST_UNAVAILABLE = 200
# How many cases are tried for a fault, in the hope of one that fails by itself.
_MOST_CLAIMS = 3
# How often a known failure must stay away, each time in a fresh process, to count as gone.
_STALE_TRIES = 3


@dataclass(frozen=True)
class Limits:
    timeout: float
    shrink_seconds: float
    deadline: float | None = None
    # End the search at the first finding.
    first_only: bool = False
    shrinking: Allowance = field(default_factory=Allowance, compare=False)

    @property
    def expired(self) -> bool:
        return self.deadline is not None and time.time() > self.deadline


class Campaign:
    """Several supervisors may work on one campaign at once, each from its own thread."""

    def __init__(self, tester: Tester, wanted: frozenset[str], limits: Limits) -> None:
        self.tester, self.wanted, self.limits = tester, wanted, limits
        self.tally, self.pace = Tally(), Pace(tester, limits.timeout)
        self.known, self.habits = KnownFaults(), HabitTally()
        self.cases = self.losses = 0
        # The generated cases that were judged, and neither refused nor lost.
        self.generated = 0
        self.shown: dict[Fault, Shown] = {}
        # Told of each finding at once, and again when it has a smaller case.
        self.on_finding: Callable[[Fault, Finding], None] = lambda fault, finding: None
        # What the subject said once it turned down every case.
        self.gave_up: str | None = None
        self._unanswered = 0
        self._taken: Value | None = None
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
        return (
            self.exhausted
            or self.limits.expired
            or bool(self.gave_up)
            or (self.limits.first_only and bool(self.tally.findings))
        )

    def examine(
        self, supervisor: Supervisor, case: Value, origin: str, *, observe: bool = False, name: str | None = None
    ) -> Judgement:
        """Judge one given case. A baseline knows it by its `name`, or else by its origin."""
        limit = self.tester.limit(case, self.pace.case_timeout)
        return self._take(supervisor, case, self.pace.judge(supervisor, case, limit, observe=observe), origin, name)

    def replay(self, supervisor: Supervisor, case: Value, origin: str, check: str | None) -> Judgement:
        """Judge a saved case, which may name the `check` that it failed."""
        limit = self.tester.limit(case, self.pace.case_timeout)
        judgement = self.pace.repeat(supervisor, case, limit, lambda failure: check in (None, failure.check))
        return self._take(supervisor, case, judgement, origin, None)

    def _take(
        self, supervisor: Supervisor, case: Value, judgement: Judgement, origin: str, name: str | None
    ) -> Judgement:
        judgement = self.pace.explained(supervisor, case, self.tester.limit(case, self.pace.case_timeout), judgement)
        self._count(case, judgement)
        self.known.note(case, judgement, origin, name or origin)
        for fault in (failure.fault for failure in judgement.failures):
            if self.known.passed_before(fault, case):
                self.widen(fault, Shown(case, judgement), origin)
        for fault in [
            each.fault for each in judgement.failures if self._claim(each.fault, Shown(case, judgement), origin)
        ]:
            self._reduce(supervisor, fault, case)
        return judgement

    def acknowledge(
        self, supervisor: Supervisor, fault: Fault, case: Value, entry: Entry
    ) -> tuple[Fault | None, Judgement]:
        """Replay a known failure. If it still occurs, it stands as the finding for the fault that is returned."""

        def listed(failure: Failure) -> bool:
            return failure.check == fault[0] and fault[1] in (failure.kind, ANY_KIND)

        for attempt in range(_STALE_TRIES):
            if attempt:
                self._forget(supervisor)
            judgement = self.pace.repeat(supervisor, case, self.tester.limit(case, self.limits.timeout), listed)
            if found := next((failure.fault for failure in judgement.failures if listed(failure)), None):
                self.known.entries.setdefault(found, []).append(entry)
                self.record(found, Shown(case, judgement), "baseline", reason=entry.reason)
                break
        self._count(case, judgement)
        return found, judgement

    def search(self, supervisor: Supervisor, seed: int, examples: int, name: str | None = None) -> None:
        """Judge generated cases. After a finding, the search goes on for the other faults.

        With a `name`, by which a baseline knows them, the cases depend on the seed alone.
        """
        with supervisor.until(self.limits.deadline, self.pace.silences.append):
            while examples > 0 and not self.over:
                losses = self.losses
                generated, smallest = self._round(supervisor, seed, examples, name)
                # All are claimed first, so that running out of time on one loses no other.
                for fault in [fault for fault, found in smallest.items() if self._claim(fault, found, GENERATED)]:
                    self._reduce(supervisor, fault, smallest[fault].case)
                if not smallest and losses == self.losses:
                    return
                seed, examples = seed + 1, examples - generated

    def _round(
        self, supervisor: Supervisor, seed: int, examples: int, name: str | None
    ) -> tuple[int, dict[Fault, Shown]]:
        """Search up to a new fault. Gives the number of cases, and the smallest for each new fault."""
        with self._lock:
            found = frozenset(self.tally.findings) - self.reopened
        suite, limits, pace = self.tester.suite.name, self.limits, self.pace
        shrinks = bool(limits.shrink_seconds) and limits.shrinking.left > 4 * SHRINK_SECONDS
        order = Search(
            suite, seed, examples, pace.case_timeout, self.wanted, found, limits.deadline, shrinks, pace.too_slow
        )
        order = replace(order, repeatable=name is not None, habits=self.habits.watched, assumed=self.tester.assumed)
        smallest: dict[Fault, Shown] = {}
        generated, last = 0, None
        try:
            for started, judgement in self._generated(supervisor, order):
                assert started.case
                generated += started.generated
                limits.shrinking.spend(0 if started.generated else judgement.seconds)
                self._count(started.case, judgement, counts=started.generated)
                with self._lock:
                    self.generated += started.generated and judgement.outcome == "judged"
                if started.generated:
                    self._note_silence(judgement)
                    self.known.note(started.case, judgement, GENERATED, name)
                    self.habits.add(started.case, judgement.habits)
                last, shown = judgement, Shown(started.case, judgement)
                for fault in (each.fault for each in judgement.failures if each.check in self.wanted):
                    if fault not in found and fault not in smallest and fault not in self.known.entries:
                        self.on_finding(fault, replace(self._finding(fault, shown, GENERATED), shrunk=False))
                    if fault not in found and weight(shown.case) < weight(smallest.setdefault(fault, shown).case):
                        smallest[fault] = shown
            if last and last.outcome in ("refused", "unavailable") and not smallest:
                self._ask_again(supervisor)
        except Cancelled:
            for fault, shown in smallest.items():
                self._claim(fault, shown, GENERATED)
            raise
        return generated, smallest

    def _generated(self, supervisor: Supervisor, order: Search) -> Iterator[tuple[Started, Judgement]]:
        """A timeout ends the search, and only then is the worker free to look into it."""
        late = []
        self.pace.warm(supervisor)
        for started, judgement in supervisor.search(self.tester, order):
            if judgement.hung:
                late.append((started, judgement))
            else:
                yield started, judgement
        for started, judgement in late:
            assert started.case
            yield started, self.pace.explained(supervisor, started.case, started.limit, judgement)

    def _note_silence(self, judgement: Judgement) -> None:
        """`_ask_again` cannot tell if no case was taken, or if the last one needs nothing of the subject's server."""
        with self._lock:
            self._unanswered = self._unanswered + 1 if judgement.outcome == "unavailable" else 0
            if self._unanswered >= _MOST_UNAVAILABLE:
                self.gave_up = self.gave_up or judgement.unavailable

    def _ask_again(self, supervisor: Supervisor) -> None:
        """Whether the subject turned down the last case for what it was, or now turns down everything."""
        if case := self._taken:
            answer = self.pace.judge(supervisor, case, self.tester.limit(case, self.limits.timeout))
            if answer.outcome in ("refused", "unavailable") and not answer.kit_fault:
                self.gave_up = answer.unavailable or answer.refusal or "it refused"

    def _count(self, case: Value, judgement: Judgement, *, counts: bool = True) -> None:
        self.pace.note(judgement)
        with self._lock:
            self.losses += judgement.costly
            if counts:
                self.cases += 1
                self.seconds += judgement.seconds
                self.tally.add(judgement)
                if judgement.outcome == "judged":
                    self._taken = case

    def _claim(self, fault: Fault, shown: Shown, origin: str) -> bool:
        """Record a new fault at once, so that no other thread shrinks it too. True if it is to be shrunk."""
        with self._lock:
            if fault[0] not in self.wanted or (fault in self.tally.findings and fault not in self.reopened):
                return False
            self.reopened.discard(fault)
            self._claims[fault] += 1
            reason = self.known.reason(fault)
            shrinks = not reason and bool(self.limits.shrink_seconds)
            self.record(fault, shown, origin, reason=reason, shrunk=not shrinks)
        return shrinks

    def widen(self, fault: Fault, shown: Shown, origin: str) -> None:
        """The case is not shrunk: a smaller one might be just what the baseline knows."""
        with self._lock:
            if not (fault in self.tally.findings and self.tally.findings[fault].widens):
                self.record(fault, shown, origin, widens=True)

    def record(self, fault: Fault, shown: Shown, origin: str, **more: object) -> None:
        self.tally.findings[fault] = finding = replace(self._finding(fault, shown, origin), **more)
        self.shown[fault] = shown
        self.on_finding(fault, finding)

    def _reduce(self, supervisor: Supervisor, fault: Fault, case: Value) -> None:
        with self.limits.shrinking.share() as seconds:
            # Confirming the small case takes a new process.
            if not self.limits.expired and seconds > 1.5 * supervisor.load_seconds:
                deadline = min(self.limits.deadline or math.inf, time.time() + seconds)
                self._reduce_until(supervisor, fault, case, deadline)

    def _reduce_until(self, supervisor: Supervisor, fault: Fault, case: Value, deadline: float) -> None:
        timeout, first, hangs = self.limits.timeout, self.tally.findings[fault], fault[1] == HANG

        # Further kinds of one check's violation are often one cause, and tell less.
        kinds = sum(check == fault[0] for check, _ in list(self._claims))
        seconds = self.limits.shrink_seconds / (1 if kinds <= 2 else 4)
        # Each attempt that hangs or dies costs a new process.
        seconds += min(60, 20 * supervisor.load_seconds) * self.shown[fault].judgement.costly
        # The attempts since the last one that showed the fault, and that failed in another way.
        slipped: list[Shown] = []

        def attempt(candidate: Value) -> Judgement:
            short = self.pace.short_timeout
            limit = self.tester.limit(candidate, short if hangs else min(timeout, 4 * short))
            if (judgement := self.pace.judge(supervisor, candidate, limit)).failure(fault):
                slipped.clear()
            elif judgement.failures:
                slipped.append(Shown(candidate, judgement))
            return judgement

        def confirm(candidate: Value) -> Judgement:
            self._forget(supervisor)
            limit = self.tester.limit(candidate, timeout)
            return self.pace.repeat(supervisor, candidate, limit, lambda failure: failure.fault == fault)

        # A budget must leave time to confirm the small case. If it does not, the case stays as it was found.
        latest = deadline - 1.5 * supervisor.load_seconds - self.pace.short_timeout
        with supervisor.until(deadline if deadline < math.inf else None):
            small = Reduction(self.tester, fault, attempt, confirm, min(time.time() + seconds, latest)).reduce(case)
            reproduced, shown = small is not None and small.reproduced, self.shown[fault]
            if small:
                below = tuple(near for near in slipped if weight(near.case)[:2] < weight(small.case)[:2])
                shown = Shown(small.case, small.judgement, below)
            with self._lock:
                self.record(fault, shown, first.origin, reproduced=reproduced, shrunk=not small or small.finished)
                if not (reproduced or hangs) and self._claims[fault] < _MOST_CLAIMS:
                    self.reopened.add(fault)

    def _forget(self, supervisor: Supervisor) -> None:
        """A case is only a reproduction if it fails without the help of the cases before it."""
        supervisor.end_worker()

    def _finding(self, fault: Fault, shown: Shown, origin: str) -> Finding:
        failure, seen = shown.judgement.failure(fault), shown.judgement
        assert failure
        options = [option_words(*option) for option in options_of(shown.case).items()]
        case = replace(shown.case, options={}) if options else shown.case
        lines = tuple(self.tester.suite.show_failure(case, seen.observed))
        lines = (f"with {', '.join(options)}", *lines) if options else lines
        return Finding(
            failure.kind, failure.message, codec.encode(shown.case), lines, seen.observed, origin, seen.output
        )
