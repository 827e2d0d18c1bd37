"""What was observed while a retrieval case ran."""

from typing import TypeVar

from msgspec import Struct

from conformance.contracts.values import Value
from conformance.suites.retrieval.case import Open, Search
from conformance.suites.retrieval.embedder import Request
from conformance.suites.retrieval.replies import Hit, Status
from conformance.suites.retrieval.workspace import File, View

Event = TypeVar("Event")


class Life(Struct):
    """One session, from open to close."""

    options: Open
    requests: list[Request]
    # Every version of every file that its workspace held in that time, the earliest first.
    files: dict[File, None] = {}
    # Milliseconds, by what was timed.
    times: dict[str, float] = {}


class Built(Value):
    """The index has caught up, after `open` or `refresh`."""

    number: int
    life: Life
    view: View
    status: Status
    # The document requests since the build before, and in all.
    requests: list[Request]
    all_requests: list[Request]
    before: "Built | None"
    # The paths that were written in between, once for each write.
    written: list[str]
    # A fresh session's status on the same files.
    rebuilt: Status | None

    @property
    def faulted(self) -> bool:
        return any(request.failure for request in self.all_requests)


class Searched(Value):
    number: int
    life: Life
    step: Search
    view: View
    # None if the request was refused.
    hits: tuple[Hit, ...] | None
    again: tuple[Hit, ...] | None
    rebuilt: tuple[Hit, ...] | None
    # The last build, unless a file has changed since.
    built: Built | None


class Closed(Value):
    number: int
    life: Life
    status: Status
    late_requests: int
    late_hits: int
    # The other session's status, before and after.
    other: tuple[Status, Status] | None


class Sessions(Struct):
    events: list[Built | Searched | Closed] = []
    lives: list[Life] = []
    # The engine's words for the first search that it refused, though the request was not a bad one.
    refusal: str | None = None
    # Why this machine cannot make links, and why a link of this case was left out.
    no_links: str | None = None
    left_out: str | None = None

    def of(self, kind: type[Event]) -> list[Event]:
        return [event for event in self.events if isinstance(event, kind)]
