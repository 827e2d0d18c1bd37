"""The messages that a step sends."""

import re

from msgspec.structs import replace

from conformance.contracts.history import HistoryCaps
from conformance.contracts.messages import Message, Said
from conformance.suites.history.case import SURROGATE, Append, Write

_NOT_TEXT = re.compile("[\0-\b\v\f\x0e-\x1f\x7f\ud800-\udfff]")


def batch_of(step: Write, caps: HistoryCaps) -> list[Message]:
    """A new one each time, so a store may keep it."""
    messages = list(step.messages)
    if step.length and messages:
        words = "".join(f"word{number:05} " for number in range(step.length // 10))
        messages[-1] = replace(messages[-1], content=words + messages[-1].text)
    if caps.tool_calls == "apart":
        messages = [part for each in messages for part in _apart(each)]
    batch = [each.plain() for each in messages]
    if step.unstorable == "surrogate":
        batch.append({"role": "user", "content": f"a{SURROGATE}"})
    elif step.unstorable == "bytes":
        batch.append({"role": "user", "content": [{"type": "text", "text": "a", "data": {b"\xff": 1}}]})
    return batch


def _apart(message: Said) -> list[Said]:
    if not message.calls:
        return [message]
    text = [replace(message, calls=())] if message.content else []
    return text + [Said("assistant", None, calls=(call,)) for call in message.calls]


def numbered(session: str, label: str, count: int) -> Append:
    messages = (Said("assistant" if serial % 2 else "user", f"{label} #{serial}") for serial in range(count))
    return Append(session=session, messages=tuple(messages))


def is_plain(message: Message) -> bool:
    """Whether no store may refuse it. PostgreSQL has no place for NUL, not even within JSON."""
    has_nul = any("\\u0000" in call["function"]["arguments"] for call in message.get("tool_calls", ()))
    return isinstance(content := message["content"] or "", str) and not (has_nul or _NOT_TEXT.search(content))


def covers(now: list[Message], before: list[Message]) -> bool:
    """Whether a batch is as it was, but for keys that were added, such as an id."""
    return len(now) == len(before) and all(one.items() >= other.items() for one, other in zip(now, before, strict=True))
