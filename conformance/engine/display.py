"""Showing a subject's text so that nothing in it is invisible, or taken for a control sequence."""

import json
import unicodedata
from collections.abc import Iterable

from conformance.contracts.values import STEP_TAG, Json, Value
from conformance.engine import codec

_SHORT = {"\n": "\\n", "\r": "\\r", "\t": "\\t"}


def visible(text: str) -> str:
    return text if text.isascii() and text.isprintable() else "".join(map(_escape, text))


def show(value: Json, limit: int = 200) -> str:
    """A value as one line of JSON, shortened in the middle if it is long."""
    text = json.dumps(value, ensure_ascii=False, default=repr)
    if len(text) > limit:
        text = f"{text[: limit * 2 // 3]}…({len(text) - limit} more)…{text[-(limit // 3) :]}"
    return visible(text)


def show_fields(value: Value) -> str:
    fields = codec.encode(value)
    tag = [fields.pop(STEP_TAG)] if STEP_TAG in fields else []
    return "  ".join(tag + [f"{key}={show(field)}" for key, field in fields.items()])


def show_steps(steps: Iterable[Value]) -> list[str]:
    lines = [f"{number}. {show_fields(step)}" for number, step in enumerate(steps)]
    return lines if len(lines) <= 20 else [*lines[:4], "… the case file has the rest", *lines[-4:]]


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _escape(character: str) -> str:
    if character.isprintable() and unicodedata.category(character) not in ("Mn", "Me"):
        return character
    code = ord(character)
    return _SHORT.get(character) or (f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}")
