"""Run a case on a trimmer."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from numbers import Real
from typing import Any

from msgspec.structs import replace

from conformance.contracts.messages import Message, Said
from conformance.contracts.trimming import Trimmer, TrimmingCaps
from conformance.contracts.values import MalformedReply, Unavailable
from conformance.engine.calling import Raised, call
from conformance.engine.display import show
from conformance.engine.refusals import is_refusal
from conformance.engine.replies import listed
from conformance.suites.messages import read_message
from conformance.suites.trimming.case import Conversation, Messages, in_room
from conformance.suites.trimming.trace import Trimmed, last_turn, systems


def run(trimmer: Trimmer, case: Conversation, caps: TrimmingCaps) -> Trimmed:
    if caps.content == "text" and not case.is_text:
        raise Unavailable(
            "the subject declares content=text, and the case has blocks, names or an empty text beside calls"
        )
    messages = case.messages
    counts = callable(getattr(trimmer, "count_tokens", None))
    size: Callable[[Messages], float] = partial(_size, trimmer) if counts else len
    budget = max(0, math.ceil(size([messages[index] for index in in_room(case, caps)])) + case.spare)
    trace = Trimmed(messages, budget, size, "token" if counts else "message")
    if case.again:  # a subject that remembers these gives a wrong answer below
        others = [replace(each, content=f"other {each.text}") for each in messages]
        for other, room in ((others, budget), (messages, budget + math.ceil(size(messages)))):
            with suppress(Raised):
                replied(trimmer, _plain(other), room)
    try:
        kept = _read(replied(trimmer, given := _plain(messages), budget))
    except Raised as error:
        protected = [messages[index] for index in sorted({*systems(messages), *last_turn(messages)})]
        if not is_refusal(error) or (budget and trace.fits(protected)):
            raise
        return replace(trace, refusal=str(error))
    calls = {"trim": trimmer.trim, **getattr(trimmer, "other_calls", {})}
    again = {name: _read(_asked(way, _plain(messages), budget)) if case.again else None for name, way in calls.items()}
    return replace(trace, kept=kept, again=again, edited=given != _plain(messages))


def replied(trimmer: Trimmer, messages: list[Message], budget: int) -> list[object]:
    return _asked(trimmer.trim, messages, budget)


def _asked(trim: Callable[..., Any], messages: list[Message], budget: int) -> list[object]:
    most = 4 * len(messages) + 1000
    return listed(call(trim, messages, budget), "trim", most, "messages")


def _read(reply: list[object]) -> tuple[Said, ...]:
    return tuple(read_message(item, "trim") for item in reply)


def _plain(messages: Messages) -> list[Message]:
    return [message.plain() for message in messages]


def _size(trimmer: Trimmer, messages: Messages) -> float:
    size = call(trimmer.count_tokens, _plain(messages)) if messages else 0
    if isinstance(size, bool) or not isinstance(size, Real) or not 0 <= float(size) < math.inf:
        raise MalformedReply(f"count_tokens returned {show(size, 80)}; it must return a number, 0 or more")
    return int(float(size)) if float(size).is_integer() else float(size)
