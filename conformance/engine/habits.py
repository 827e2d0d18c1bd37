"""Stronger promises that a subject did not declare, but keeps on nearly all cases. The exceptions are often faults."""

import threading
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from conformance.contracts.values import Json, Value
from conformance.engine.check import AnyCheck
from conformance.engine.shrink import weight

# A habit shows on at least this many cases, and is broken on at most this share of them.
_LEAST_CASES, _MOST_EXCEPTIONS = 15, 0.1


@dataclass(frozen=True)
class Habit:
    # The capability, and its stronger value.
    key: str
    value: Json
    # The check that this value claims, or makes stricter, and the situation in which a case could break it.
    check: AnyCheck
    needs: str
    # Whether the other capabilities leave the subject a choice.
    open: Callable[[Any], bool] = lambda caps: True

    @property
    def name(self) -> str:
        return f"{self.key}={str(self.value).lower()}"


@dataclass(frozen=True)
class Reading:
    """A capability that describes a subject, such as its unit. The value with which `check` fails least is the one."""

    key: str
    # Of those that fit alike, the first is taken.
    values: tuple[Json, ...]
    check: AnyCheck


class HabitTally:
    def __init__(self, habits: tuple[Habit, ...] = ()) -> None:
        self.habits = habits
        self.cases: Counter[str] = Counter()
        self.exceptions: Counter[str] = Counter()
        self.smallest: dict[str, Value] = {}
        self._lock = threading.Lock()

    @property
    def watched(self) -> tuple[str, ...]:
        """Those that may yet turn out to be habits."""
        names = (habit.name for habit in self.habits)
        return tuple(name for name in names if self.exceptions[name] <= 10 + 3 * _MOST_EXCEPTIONS * self.cases[name])

    @property
    def kept(self) -> list[Habit]:
        often = (habit for habit in self.habits if self.cases[habit.name] >= _LEAST_CASES)
        return [habit for habit in often if self.exceptions[habit.name] <= _MOST_EXCEPTIONS * self.cases[habit.name]]

    def add(self, case: Value, held: tuple[tuple[str, bool], ...]) -> None:
        with self._lock:
            for name, holds in held:
                self.cases[name] += 1
                self.exceptions[name] += not holds
                if not holds and weight(case) < weight(self.smallest.setdefault(name, case)):
                    self.smallest[name] = case
