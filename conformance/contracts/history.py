"""The history contract: any store of conversations, kept apart by session."""

from collections.abc import Sequence
from typing import Annotated, Literal, Protocol

from msgspec import Meta

from conformance.contracts.values import Capabilities, JsonObject
from conformance.contracts.wire import Wire, optional


class HistoryStore(Protocol):
    """A message is in the OpenAI chat format. A session that was never written reads as empty."""

    def append(self, session: str, messages: Sequence[JsonObject], /) -> None: ...

    def read(self, session: str, /) -> Sequence[JsonObject]:
        """All its messages, oldest first."""

    @optional
    def last(self, session: str, n: int, /) -> Sequence[JsonObject]:
        """The newest n, oldest first."""

    @optional
    def pop(self, session: str, /) -> JsonObject | None:
        """Removes and gives the newest message, if there is one."""

    @optional
    def replace(self, session: str, messages: Sequence[JsonObject], /) -> None: ...

    @optional
    def clear(self, session: str, /) -> None: ...

    @optional
    def reopen(self) -> None:
        """Closes the store, and opens it again from what was persisted."""

    @optional
    def second_client(self) -> None:
        """Opens another client on the same data while the first stays open, and uses it from then on."""

    @optional
    def close(self) -> None:
        """Releases everything. It is the last call of each case."""


class HistoryOpener(Protocol):
    @Wire("open")
    def open_history(self) -> HistoryStore:
        """An empty scratch store."""


class HistoryCaps(Capabilities):
    # How the names of sessions may be normalized before they are compared.
    ids: Literal["exact", "trimmed", "folded"] = "exact"
    # `equivalent`: a text may come back as one block or the reverse, null as "", and arguments as other JSON text for
    # the same value.
    form: Literal["exact", "equivalent"] = "exact"
    # `apart`: each tool call is sent as a message of its own, without text.
    tool_calls: Literal["together", "apart"] = "together"
    # The most messages that the kit puts into one session; 0 for no limit.
    max_messages: Annotated[int, Meta(ge=0)] = 0
    # If `append` is asynchronous, several tasks may call it at once.
    tasks: bool = True
    # Several threads may call one store at once.
    threads: bool = False
    # `refused`: an append may raise because another overlaps it, as under optimistic locking.
    conflicts: Literal["accepted", "refused"] = "accepted"
    # All that the store holds may be erased.
    scratch: bool = False
