"""The libraries' trimmers. `make(budget)` gives one, and an adapter translates the messages there and back."""

import json
from collections.abc import Callable, Iterable
from typing import Any

from conformance.contracts.messages import Message
from conformance.suites.recognising import Recogniser

# The budget with which a trimmer is made to see what it is, and to count.
BUDGET = 1000


class Known(Recogniser):
    # The library's own count. It takes the trimmer and the messages.
    counter: Callable[[Any, list[Message]], float] = lambda made, messages: len(messages)
    # Other methods that must give the same. The adapter takes one as `method`.
    twins: tuple[str, ...] = ()


def calls_of(message: dict[str, Any]) -> list[tuple[str, str, str]]:
    """Each call's id, name and arguments."""
    calls = message.get("tool_calls", ())
    return [(call["id"], call["function"]["name"], call["function"]["arguments"]) for call in calls]


def message_of(
    role: str, content: object, calls: Iterable[tuple[str, str, object]] = (), answers: str | None = None
) -> dict[str, Any]:
    """Beside calls, no text is null."""
    message: dict[str, Any] = {"role": role, "content": content or ""}
    for id, name, given in calls:
        arguments = given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)
        call = {"id": id, "type": "function", "function": {"name": name, "arguments": arguments}}
        message |= {"content": content or None, "tool_calls": [*message.get("tool_calls", ()), call]}
    return message | ({"tool_call_id": answers} if answers else {})
