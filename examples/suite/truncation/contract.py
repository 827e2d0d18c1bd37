from typing import Protocol

from conformance import Value

# `role` is system, user, assistant, call or result. A result follows its call; a turn starts at a user's message.
Message = dict[str, str]


class Truncator(Protocol):
    def truncate(self, messages: list[Message], budget: int) -> list[Message]:
        """The messages to keep, unchanged. The budget counts the characters of `text`."""


class Turn(Value):
    """The lengths of its messages. Every case is a sound history, however it is shrunk."""

    user: int
    tools: tuple[tuple[int, int], ...] = ()
    assistant: int = 1


class History(Value):
    turns: tuple[Turn, ...]
    budget: int
    system: int = 0

    def messages(self) -> list[Message]:
        sized = [("system", self.system)] if self.system else []
        for turn in self.turns:
            sized.append(("user", turn.user))
            for call, result in turn.tools:
                sized += [("call", call), ("result", result)]
            sized.append(("assistant", turn.assistant))
        return [{"id": str(at), "role": role, "text": "x" * size} for at, (role, size) in enumerate(sized)]
