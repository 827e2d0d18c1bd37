"""A subject's options are part of the case, so they replay, and shrink towards the defaults."""

import json
from collections.abc import Mapping, Sequence

from conformance.contracts.values import Json, JsonObject, Value
from conformance.engine.display import show

# Each option's values. The first is its default, which a case leaves out.
Space = Mapping[str, Sequence[Json]]
# The situations from which a report tells which options and calls were judged.
_WAY, _OFFERED = "way: ", "offered: "


def options_of(case: Value) -> JsonObject:
    options: JsonObject = getattr(case, "options", {})
    return options


def same(one: Json, other: Json) -> bool:
    """`1` is not `true`."""
    return json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)


def option_words(name: str, value: Json) -> str:
    return f"{name}={show(value, 60)}"


def judged(way: str) -> str:
    """The situation in which this call of the library, or this value of an option, was judged."""
    return _WAY + way


def offered(way: str) -> str:
    """The situation in which the subject has this call, whether or not the case used it."""
    return _OFFERED + way


def ways(space: Space, situations: Mapping[str, int]) -> dict[str, int]:
    """How many cases judged each option's values and each call."""
    options = (option_words(name, value) for name, values in space.items() for value in values[1:])
    calls = (each.removeprefix(_OFFERED) for each in sorted(situations) if each.startswith(_OFFERED))
    return {way: situations.get(judged(way), 0) for way in (*options, *calls)}
