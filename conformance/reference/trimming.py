"""Cuts a conversation to a budget, so that a chat API still accepts it."""

import json
from collections.abc import Callable

from conformance.contracts.messages import Message


def approximate_tokens(messages: list[Message]) -> int:
    """Four characters to a token, three tokens around each message, and three that begin the reply."""
    parts = (message.get(key) for message in messages for key in ("content", "name", "tool_calls"))
    characters = sum(len(part if isinstance(part, str) else json.dumps(part)) for part in parts if part)
    return -(-characters // 4) + 3 * len(messages) + 3 * bool(messages)


class WindowTrimmer:
    """Keeps the system message and the newest turns that fit. If no turn fits, it keeps the newest steps that do."""

    def __init__(self, count: Callable[[list[Message]], float] = approximate_tokens) -> None:
        self._count = count

    def count_tokens(self, messages: list[Message]) -> float:
        return self._count(messages)

    def trim(self, messages: list[Message], budget: int) -> list[Message]:
        if self.fits(messages, budget):
            return list(messages)
        head, rest = self.protected(messages)
        starts = []
        for start in reversed(self.cuts(rest)):
            if not self.fits(head + rest[start:], budget):
                break
            starts.append(start)
        turns = [start for start in starts if rest[start]["role"] == "user"]
        return head + rest[min(turns or starts, default=len(rest)) :]

    def fits(self, messages: list[Message], budget: int) -> bool:
        return self.count_tokens(messages) <= budget

    def protected(self, messages: list[Message]) -> tuple[list[Message], list[Message]]:
        """What always stays, and the rest."""
        count = int(bool(messages) and messages[0]["role"] == "system")
        return messages[:count], messages[count:]

    def cuts(self, messages: list[Message]) -> list[int]:
        """Where the kept messages may start: never between a call and its results."""
        return [index for index, message in enumerate(messages) if message["role"] != "tool"]
