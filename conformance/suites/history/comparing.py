"""Messages in a form in which they can be compared, and the words for how two lists of them differ."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from conformance.contracts.values import Foreign, Json
from conformance.engine.display import plural, show
from conformance.suites.history.case import SURROGATE


class Function(Foreign):
    name: Json = None
    arguments: Json = None


class ToolCall(Foreign):
    function: Function
    id: Json = None


class Reply(Foreign):
    """A message as a store gives it. A value of the wrong type is a changed message, and not a malformed reply."""

    role: Json
    content: Json = None
    name: Json = None
    tool_calls: tuple[ToolCall, ...] | None = None
    tool_call_id: Json = None


class Seen(NamedTuple):
    """Each field is JSON text, so that `1` is neither `true` nor `1.0`."""

    role: str
    content: str
    name: str
    tool_calls: str
    tool_call_id: str

    def words(self) -> str:
        return show({key: json.loads(value) for key, value in self._asdict().items() if value != "null"}, 140)


def seen(reply: Reply, equivalent: bool) -> Seen:
    content = list(map(_block, reply.content)) if isinstance(reply.content, list | tuple) else reply.content
    if equivalent:
        match content:
            case [{"type": "text", "text": text}]:
                content = text
        content = "" if content in (None, []) else content
    calls = [
        {"id": call.id, "name": call.function.name, "arguments": _arguments(call.function.arguments, equivalent)}
        for call in reply.tool_calls or ()
    ]
    return Seen(*map(_text, (reply.role, content, reply.name or None, calls or None, reply.tool_call_id or None)))


def _text(value: Json) -> str:
    if value is None:
        return "null"
    # Many languages read a lone surrogate as the replacement character.
    return json.dumps(value, ensure_ascii=False, default=repr).replace(SURROGATE, "\ufffd")


def _block(block: Json) -> Json:
    match block:
        case {"type": "text", "text": text}:
            return {"type": "text", "text": text}
        case {"type": "image_url", "image_url": {"url": url}}:
            return {"type": "image_url", "image_url": {"url": url}}
    return dict(block) if isinstance(block, Mapping) else block


def _arguments(text: Json, equivalent: bool) -> Json:
    if equivalent and isinstance(text, str):
        with suppress(ValueError):
            return json.dumps(json.loads(text), ensure_ascii=False, sort_keys=True)
    return text


def is_within(part: Iterable[Seen], whole: Iterable[Seen]) -> bool:
    """Whether `whole` has all of `part`, in that order."""
    rest = iter(whole)
    return all(each in rest for each in part)


def difference(got: Sequence[Seen], wanted: Sequence[Seen]) -> tuple[str, str]:
    """The kind, which is a field's name if just a message's value differs, and the words."""
    place = next((at for at, pair in enumerate(zip(got, wanted, strict=False)) if pair[0] != pair[1]), None)
    place = min(len(got), len(wanted)) if place is None else place
    counts = f"{plural(len(got), 'message')}, not {len(wanted):,}"
    if len(got) < len(wanted):
        return "lost", f"{counts}; the first that is missing is {wanted[place].words()}"
    if len(got) > len(wanted):
        return "extra", f"{counts}; the first that is too many is {got[place].words()}"
    if Counter(got) == Counter(wanted):
        return "order", f"another order: message {place} is {got[place].words()}, not {wanted[place].words()}"
    field, one, other = next(
        each for each in zip(Seen._fields, got[place], wanted[place], strict=True) if each[1] != each[2]
    )
    return field, f"message {place} with the {field} {show(json.loads(one), 140)}, not {show(json.loads(other), 140)}"
