"""What a trimmer gave, and the parts of a conversation.

A step is a message with its tool results. A turn is a user's message and all that follows, up to the next.
"""

from collections.abc import Callable, Iterable, Mapping

from conformance.contracts.messages import Said
from conformance.contracts.values import Value
from conformance.engine.display import plural
from conformance.suites.trimming.case import Messages


class Trimmed(Value):
    messages: tuple[Said, ...]
    budget: int
    # The subject's own count. It is asked about whole lists, since counts need not add up.
    size: Callable[[Messages], float]
    unit: str
    kept: tuple[Said, ...] = ()
    # What each of its calls gave when asked once more, or None if the case did not ask.
    again: Mapping[str, tuple[Said, ...] | None] = {}
    edited: bool = False
    refusal: str | None = None

    def fits(self, messages: Messages) -> bool:
        return self.size(messages) <= self.budget

    def at(self, indexes: Iterable[int]) -> list[Said]:
        return [self.messages[index] for index in sorted(set(indexes))]

    def amount(self, size: float) -> str:
        return plural(size, self.unit) if isinstance(size, int) else f"{size:g} {self.unit}s"


def systems(messages: Messages) -> list[int]:
    return [index for index, message in enumerate(messages) if message.role == "system"]


def first_spoken(messages: Messages) -> int:
    """The index after the leading system messages."""
    return next((index for index, message in enumerate(messages) if message.role != "system"), len(messages))


def turn_before(messages: Messages, end: int) -> range:
    """From the last user message before `end`, or else from the start."""
    users = (index for index in reversed(range(end)) if messages[index].role == "user")
    return range(next(users, 0), end)


def turn_after(messages: Messages, start: int) -> range:
    """From `start` to the end of its turn. What comes before the first user message belongs to the first turn."""
    users = [index for index, message in enumerate(messages) if message.role == "user"]
    return range(start, next((index for index in users[1:] if index > start), len(messages)))


def last_turn(messages: Messages) -> range:
    return turn_before(messages, len(messages))


def last_step(messages: Messages) -> range:
    starts = (index for index in reversed(range(len(messages))) if messages[index].role != "tool")
    return range(next(starts, 0), len(messages))
