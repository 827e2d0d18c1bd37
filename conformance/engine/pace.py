"""How long to wait for a subject, and whether one that timed out is starting up, slow or hung."""

import threading
from collections.abc import Callable

from conformance.contracts.values import Value
from conformance.engine.judge import HANG, Failure, Judgement, Tester
from conformance.engine.suite import RACE_TRIES, TextSuite
from conformance.engine.supervisor import WARM_CASES, Supervisor

# From part to part, even quartic time grows only fourfold. So a part of a slow case takes this share of its limit.
_SLOW_SHARE = 0.2
# A slow subject is spared cases of the same scale, but never those of a usual size.
_LEAST_SPARED = 1.2
TOO_SLOW = "some inputs were not judged, since the subject is very slow on them, though not hung; raise --timeout"


class Pace:
    def __init__(self, tester: Tester, timeout: float) -> None:
        self.tester, self.timeout = tester, timeout
        # The least scale at which the subject was too slow to be judged.
        self.too_slow: float | None = None
        # Timeouts that are not yet known to be slowness or a hang.
        self.unexplained = 0
        # For how long each case that the budget cut short had been running.
        self.silences: list[float] = []
        # What each new process runs off the clock, once a cold one has timed out. Sooner, it could hide a fault
        # of the first call.
        self._warm_up: list[Value] | None = None
        self._hung = False
        self._slowest = 0.0
        self._lock = threading.Lock()

    @property
    def short_timeout(self) -> float:
        """Long enough for any case that the subject has answered, and short enough to try many that hang."""
        return min(self.timeout, max(0.1, 5 * self._slowest))

    @property
    def case_timeout(self) -> float:
        return self.short_timeout if self._hung else self.timeout

    def note(self, judgement: Judgement) -> None:
        with self._lock:
            self._slowest = max(self._slowest, judgement.seconds)
            self._hung |= self._timed_out(judgement)

    def warm(self, supervisor: Supervisor) -> None:
        name = self.tester.suite.name
        while (cases := self._warm_up) and supervisor.judged[name] < WARM_CASES:
            answers = (supervisor.judge(self.tester, case, 5 + 3 * self.timeout) for case in cases)
            if (lost := next((index for index, answer in enumerate(answers) if answer.costly), None)) is None:
                supervisor.judged[name] = WARM_CASES
            else:
                self._warm_up = cases[:lost]

    def judge(self, supervisor: Supervisor, case: Value, limit: float, *, observe: bool = False) -> Judgement:
        self.warm(supervisor)
        judgement = supervisor.judge(self.tester, case, limit, observe=observe)
        return self._again_if_cold(supervisor, case, limit, judgement, observe)

    def repeat(
        self, supervisor: Supervisor, case: Value, limit: float, expected: Callable[[Failure], bool]
    ) -> Judgement:
        """Judge a case that has failed before. A race is tried until it fails again."""
        tries: list[Judgement] = []
        for _ in range(RACE_TRIES if self.tester.suite.is_race(case) else 1):
            tries.append(judgement := self.judge(supervisor, case, limit, observe=True))
            if any(map(expected, judgement.failures)) or judgement.costly or judgement.unavailable:
                return judgement
        return max(tries, key=lambda each: len(each.failures))

    def explained(self, supervisor: Supervisor, case: Value, limit: float, judgement: Judgement) -> Judgement:
        """A timeout is no failure if the subject was starting up, or answers parts of the case ever more slowly."""
        if not judgement.hung:
            return judgement
        with self._lock:
            self.unexplained += 1
        judgement = self._again_if_cold(supervisor, case, limit, judgement, False)
        slow = self._timed_out(judgement) and not self._hung and self._grows_slow(supervisor, case, limit)
        with self._lock:
            self.unexplained -= 1
            if slow:
                self.too_slow = min(self.too_slow or float("inf"), max(_LEAST_SPARED, self.tester.scale(case)))
        return Judgement(unavailable=TOO_SLOW, costly=True, cut_short=True) if slow else judgement

    def doubt(self, budget: float) -> str | None:
        """Why a hang cannot be ruled out, though none was found."""
        if self.unexplained:
            return "a case timed out, and the run ended before it could tell a slow subject from one that hangs"
        if (silence := max(self.silences, default=0)) > max(1, budget / 5):
            return f"a case had run for {silence:.0f} s when the budget ended; to see if it hangs, lower --timeout"
        return None

    def _timed_out(self, judgement: Judgement) -> bool:
        return judgement.failure((self.tester.suite.terminates.id, HANG)) is not None

    def _again_if_cold(
        self, supervisor: Supervisor, case: Value, limit: float, judgement: Judgement, observe: bool
    ) -> Judgement:
        if not judgement.cold:
            return judgement
        if self._warm_up is None:
            fixed = self.tester.suite.fixed(self.tester.caps, None).values()
            self._warm_up = [each for each in fixed or [case] if not self.tester.must_refuse(each)][:WARM_CASES]
        self.warm(supervisor)
        return supervisor.judge(self.tester, case, limit, observe=observe) if self._warm_up else judgement

    def _grows_slow(self, supervisor: Supervisor, case: Value, limit: float) -> bool:
        quickest = float("inf")
        for part in self.tester.suite.parts(case) if isinstance(self.tester.suite, TextSuite) else ():
            if self._timed_out(answer := self.judge(supervisor, part, limit)):
                break
            # A slow first call, or a long way to the subject, is no growth.
            if answer.seconds > max(_SLOW_SHARE * limit, 2 * quickest):
                return True
            quickest = min(quickest, answer.seconds)
        return False
