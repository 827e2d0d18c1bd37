"""The trimming contract: `trim(messages, budget)`, for whatever cuts a conversation to a budget."""

from collections.abc import Iterable
from typing import Literal, Protocol

from conformance.contracts.messages import Message, Role
from conformance.contracts.values import Capabilities, Json
from conformance.contracts.wire import Wire, optional


class Trimmer(Protocol):
    @Wire(kind=list[Json], caller="conformance.suites.trimming.running:replied")
    def trim(self, messages: list[Message], budget: int) -> Iterable[Message]:
        """The messages to keep. It may refuse a budget of 0, or one that its protected messages do not fit in."""

    @optional
    @Wire("count_tokens")
    def count_tokens(self, messages: list[Message]) -> float:
        """The size of these messages, in the budget's unit. Without it, the budget counts messages."""


class TrimmingCaps(Capabilities):
    keeps: Literal["newest", "oldest", "ends"] = "newest"
    # `kept`: a system message at the start stays, and may alone exceed the budget.
    system: Literal["kept", "any"] = "kept"
    pairs: Literal["kept", "any"] = "kept"
    budget: Literal["hard", "soft"] = "hard"
    # What stays even over the budget: the newest step, the last turn, or the tool results at the end, uncounted.
    protects: Literal["system", "newest", "turn", "results"] = "system"
    rewrites: tuple[Literal["notes", "shortens", "merges"], ...] = ()
    # `turns`: it leaves no gap, and the next older turn would not fit.
    fill: Literal["turns", "any"] = "turns"
    input: Literal["unchanged", "edited"] = "unchanged"
    # The roles that it demands of the first message after the system's, and of the last. Empty for any.
    starts_on: tuple[Role, ...] = ()
    ends_on: tuple[Role, ...] = ()
    # `text`: it takes no lists of blocks and no names.
    content: Literal["any", "text"] = "any"

    @staticmethod
    def implied(declared: dict[str, object]) -> dict[str, object]:
        for key in ("rewrites", "starts_on", "ends_on"):
            if isinstance(names := declared.get(key), str):
                declared = declared | {key: [name.strip() for name in names.split(",") if names != "none"]}
        return declared
