"""A learning case's history, with the readings of it that the checks share."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from conformance.suites.learning.events import History
from conformance.suites.learning.model import Decision, decisions

Event = TypeVar("Event")


@dataclass(frozen=True)
class Trace:
    history: History
    renamed: "Trace | None" = None
    localized: "Trace | None" = None

    def events(self, kind: type[Event]) -> list[Event]:
        return [event for event in self.history.events if isinstance(event, kind)]

    @cached_property
    def decisions(self) -> list[Decision]:
        return list(decisions(self.history))
