"""A case: a conversation that a chat API would take, and a budget in no unit."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from conformance.contracts.messages import Said
from conformance.contracts.trimming import TrimmingCaps
from conformance.contracts.values import JsonObject, Value

Messages = Sequence[Said]


class Conversation(Value):
    messages: tuple[Said, ...] = ()
    # The budget is the size of this many messages, plus `spare`. They are the system's, then those at the end that the
    # subject keeps. So it falls at a message's edge in any subject's unit, and stays there while the case shrinks.
    room: Annotated[int, Meta(ge=0)] = 0
    spare: int = 0
    # It is asked twice, after other calls.
    again: bool = False
    options: JsonObject = {}

    def __post_init__(self) -> None:
        ids = [call.id for message in self.messages for call in message.calls]
        if len(set(ids)) < len(ids):
            raise ValueError("each tool call needs an id of its own")
        waiting: set[str] = set()
        for message in self.messages:
            if not _well_formed(message):
                raise ValueError(f"a chat API would not take this {message.role} message")
            if message.answers not in (waiting or {""}):
                raise ValueError("a tool call's results must follow it directly, unless the conversation ends")
            waiting = waiting - {message.answers} | {call.id for call in message.calls}

    @property
    def is_text(self) -> bool:
        """Whether it is for a subject with `content=text`."""
        odd = (
            each.name or isinstance(each.content, tuple) or (each.calls and each.content == "")
            for each in self.messages
        )
        return not any(odd)


def _well_formed(message: Said) -> bool:
    blocks = message.content if isinstance(message.content, tuple) else ()
    return (
        (message.role == "tool") == bool(message.answers)
        and (message.role == "assistant" if message.calls else message.content is not None)
        and message.content != ()
        and all(call.id and call.name and isinstance(call.arguments, dict) for call in message.calls)
        and all(_is_drawn_image(block.url) for block in blocks if block.url)
    )


def _is_drawn_image(url: str) -> bool:
    """Shrinking would leave no image of it."""
    from conformance.suites.messages import IMAGE

    return url == IMAGE


def in_room(case: Conversation, caps: TrimmingCaps) -> list[int]:
    """The messages from whose size the budget is reckoned."""
    indexes = list(range(len(case.messages)))
    if caps.keeps == "oldest" or not 0 < case.room < len(indexes):
        return indexes[: case.room]
    head = int(case.messages[0].role == "system")
    return indexes[:head] + indexes[len(indexes) - case.room + head :]


def simpler(case: Conversation) -> Iterator[Conversation]:
    """Without a message or a call, and without their results; with the room that they took, or without it."""
    for index, message in enumerate(case.messages):
        others = [()] + [(replace(message, calls=message.calls[:1]),), (replace(message, calls=message.calls[1:]),)] * (
            len(message.calls) > 1
        )
        if isinstance(message.content, tuple):
            others.append((replace(message, content=message.text),))
        for other in others:
            edited = (*case.messages[:index], *other, *case.messages[index + 1 :])
            ids = {"", *(call.id for each in edited for call in each.calls)}
            rest = tuple(each for each in edited if each.answers in ids)
            for room in (max(0, case.room - len(case.messages) + len(rest)), case.room):
                with suppress(ValueError):
                    yield Conversation(rest, room, case.spare, case.again, case.options)
    for room in range(min(len(case.messages), 8) + 1):
        yield from (replace(case, room=room, spare=spare) for spare in (0, -1, 1))
