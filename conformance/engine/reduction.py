"""From a failing case to a small one that fails by itself, also if the subject keeps state or is random."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from conformance.contracts.values import Value
from conformance.engine.judge import HANG, Fault, Judgement, Tester
from conformance.engine.shrink import shrink

# A case fails often if it does so this many times in twice as many runs.
_OFTEN = 3


@dataclass(frozen=True)
class Reduced:
    case: Value
    judgement: Judgement
    # It failed again in a fresh process.
    reproduced: bool
    # Shrinking ended before the deadline.
    finished: bool


@dataclass(frozen=True)
class Reduction:
    tester: Tester
    fault: Fault
    # Judges a case with a short timeout, in the process that judged the one before.
    attempt: Callable[[Value], Judgement]
    # Judges a case in a fresh process.
    confirm: Callable[[Value], Judgement]
    deadline: float

    def reduce(self, case: Value) -> Reduced | None:
        """None if the case never failed again."""
        small, finished = self._shrink(case, self._failure), time.time() < self.deadline
        if (judgement := self.confirm(small)).failure(self.fault):
            return Reduced(small, judgement, True, finished)
        # An attempt's timeout is too short to show a hang, and each would be slow.
        hangs = self.fault[1] == HANG
        if not hangs and (often := self._frequent_failure(small)):
            return Reduced(small, often, False, finished)
        if small is case or not (whole := self.confirm(case)).failure(self.fault):
            return None
        # The shrunk case passes in a fresh process, so shrink again, and keep only what fails repeatedly.
        small, finished = case if hangs else self._shrink(case, self._frequent_failure), time.time() < self.deadline
        if small is not case and (judgement := self.confirm(small)).failure(self.fault):
            return Reduced(small, judgement, True, finished)
        return Reduced(case, whole, True, finished)

    def _shrink(self, case: Value, failure: Callable[[Value], Judgement | None]) -> Value:
        suite, caps = self.tester.suite, self.tester.caps
        hang_check = self.tester.hang_check(case)

        def fails(candidate: Value) -> bool:
            # A subject may hang on a case that it should refuse, and each such attempt would cost a timeout.
            return self.tester.hang_check(candidate) in (None, hang_check) and failure(candidate) is not None

        return shrink(case, fails, lambda best: suite.simpler(best, caps), self.deadline)

    def _failure(self, case: Value) -> Judgement | None:
        judgement = self.attempt(case)
        return judgement if judgement.failure(self.fault) else None

    def _frequent_failure(self, case: Value) -> Judgement | None:
        failures = []
        for tries in range(1, 2 * _OFTEN + 1):
            if judgement := self._failure(case):
                failures.append(judgement)
            if len(failures) == _OFTEN or (tries == _OFTEN and not failures):
                break
        return failures[0] if len(failures) == _OFTEN else None
