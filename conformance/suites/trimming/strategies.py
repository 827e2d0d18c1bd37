"""Conversations, with budgets at and around the edges of their messages."""

from hypothesis import strategies as st
from msgspec.structs import replace

from conformance.contracts.messages import Said
from conformance.contracts.trimming import TrimmingCaps
from conformance.drawing import one_in, pick
from conformance.drawing.hard import SUBJECTS, count
from conformance.suites.messages import Speaker
from conformance.suites.trimming.case import Conversation

_MOST_MESSAGES = 300


@st.composite
def conversations(draw: st.DrawFn, caps: TrimmingCaps) -> tuple[Said, ...]:
    speaker = Speaker(draw, "trimming.text", longest=200)
    if caps.content == "text":
        speaker.blocks = speaker.names = False
    if "notes" in caps.rewrites:  # its own note would be among them
        speaker.palette.classes = [name for name in speaker.palette.classes if name != SUBJECTS]
    messages = [speaker.says("system") for _ in range(pick(draw, (0, 0, 0, 1, 1, 1, 1, 2)))]
    if draw(one_in(10)):
        messages.append(speaker.says("assistant"))
    steps, untidy = pick(draw, ((0,), (0, 1), (0, 1), (0, 1, 2), (1, 2, 5))), draw(one_in(3))
    for _ in range(pick(draw, (0, 1, 1, 2, 2, 2, 3, 3, 3, 4, 6))):
        messages += _turn(draw, speaker, pick(draw, steps), untidy)
    if draw(one_in(25)):
        messages = _lengthened(messages, count(draw, _MOST_MESSAGES))
    messages = messages[: len(messages) - pick(draw, (0, 0, 1, 1, 2))]
    if len(messages) > 0 and draw(one_in(6)):
        at = pick(draw, range(len(messages)))
        messages[at] = _heavy(draw, messages[at])
    if caps.content == "text":
        messages = [replace(each, content=each.content or None) if each.calls else each for each in messages]
    return tuple(messages)


def _turn(draw: st.DrawFn, speaker: Speaker, steps: int, untidy: bool) -> list[Said]:
    """An untidy one may have a late system message, and a role twice in a row."""
    turn = [speaker.says("system")] if untidy and draw(one_in(3)) else []
    turn.append(speaker.says("user"))
    for _ in range(steps):
        calling = speaker.calling()
        results = [speaker.result(call) for call in calling.calls]
        turn += [calling, *(results[::-1] if len(results) > 1 and draw(one_in(4)) else results)]
    return turn + [speaker.says("assistant") for _ in range(pick(draw, (1, 0, 2)) if untidy else 1)]


def _lengthened(messages: list[Said], length: int) -> list[Said]:
    """Drawing each message of a long conversation would cost more than judging it."""
    more = (Said("assistant" if number % 2 else "user", f"message {number}") for number in range(length // 2 * 2))
    first = next((index for index, message in enumerate(messages) if message.role == "user"), len(messages))
    return [*messages[:first], *more, *messages[first:]]


def _heavy(draw: st.DrawFn, message: Said) -> Said:
    text = pick(draw, ("word ", "a line of text\n", "日本語", "🦉")) * count(draw, 1500)
    if message.calls and not draw(one_in(3)):
        return replace(message, calls=(replace(message.calls[0], arguments={"query": text}), *message.calls[1:]))
    return replace(message, content=text)


@st.composite
def cases(draw: st.DrawFn, caps: TrimmingCaps) -> Conversation:
    messages = draw(conversations(caps))
    # A budget of 0 comes seldom, since many subjects refuse it.
    room = len(messages) if draw(one_in(10)) else pick(draw, range(len(messages) or 1)) + (not draw(one_in(6)))
    spare = count(draw, 100) * pick(draw, (1, 1, 1, -1)) if draw(one_in(6)) else pick(draw, (0, 0, 0, -1, -1, 1, 2))
    return Conversation(messages, room, spare, again=draw(one_in(4)))
