"""Why some JSON does not fit a type. msgspec finds the place; the type knows what would have been right there."""

import json
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from difflib import get_close_matches
from typing import Any

import msgspec
from msgspec import inspect

from conformance.contracts.values import Json, JsonObject
from conformance.engine.errors import folded, suggest
from conformance.engine.files import Key, place_of

# Closer than this to a key that the object lacks, an unknown one is a slip and not another project's addition.
_SLIP = 0.9


def explain(message: str, data: Json, kind: Any, *, strict: bool) -> str:
    def fails_alike() -> bool:
        try:
            msgspec.convert(data, kind, strict=strict)
        except msgspec.ValidationError as error:
            return str(error) == message
        return False

    cause, _, path = message.rpartition(" - at `$")
    if not cause or (not cause.endswith("`") and "unknown field `" in cause):  # at the root, whatever the key holds
        cause, path = message, ""
    keys: list[Key] = []
    value, info = data, _branch(inspect.type_info(kind), data)
    for name, index in re.findall(r"\.(\w[\w-]*)|\[(\d+|\.\.\.)\]", path):
        keys.append(name or (_failing_key(value, fails_alike) if index == "..." else int(index)))
        info = _branch(_child(info, keys[-1]), value := value[keys[-1]])
    where, shown = place_of(keys), json.dumps(value, ensure_ascii=False, default=str)[:80] if _scalar(value) else ""
    if choices := _choices(info):
        if isinstance(value, str) and value in map(str, choices):
            return f"{where} is the string {shown}; write it without quotes"
        if shown and not (isinstance(value, float) and value in choices):
            return f"{where or 'the value'} is {shown}; {suggest(value, choices)}"
    if unknown := re.fullmatch("Object contains unknown field `(.*)`", cause, re.DOTALL):
        cause = f'unknown key "{unknown[1]}"; {suggest(unknown[1], _keys(info))}'
    elif missing := re.fullmatch("Object missing required field `(.*)`", cause):
        near = get_close_matches(missing[1], [key for key in value if key not in _keys(info)], n=1)
        cause += f'; is "{near[0]}" meant to be it?' if near else ""
    elif cause.startswith("Expected") and shown:
        whole = isinstance(value, float) and value.is_integer() and "`int" in cause
        cause += f"; it is {shown}" + (", so write it without a point" if whole else "")
    return f"{where + ': ' if where else ''}{cause[0].lower()}{cause[1:]}"


def slips(data: Json, kind: Any) -> Iterator[str]:
    """Misspelt keys in sound data. A type that ignores unknown keys would give their defaults, and say nothing."""
    info = inspect.type_info(kind)
    return _slips(data, info, ()) if _lenient(info) else iter(())


def _lenient(info: inspect.Type, within: tuple[type, ...] = ()) -> bool:
    """Most cases refuse unknown keys throughout, and a walk over their many steps would find nothing."""
    if isinstance(info, inspect.StructType):
        inner = () if info.cls in within else info.fields  # a type may hold itself
        return not info.forbid_unknown_fields or any(_lenient(each.type, (*within, info.cls)) for each in inner)
    if isinstance(info, inspect.UnionType):
        return any(_lenient(each, within) for each in info.types)
    return isinstance(info, inspect.CollectionType) and _lenient(info.item_type, within)


def _slips(value: Json, info: inspect.Type, keys: Sequence[Key]) -> Iterator[str]:
    if _scalar(value) or isinstance(info := _branch(info, value), inspect.AnyType):
        return
    if isinstance(info, inspect.StructType) and not info.forbid_unknown_fields:
        known = _keys(info)
        absent = {_letters(key): key for key in known if key not in value}
        for key in (key for key in value if key not in known):
            if near := get_close_matches(_letters(key), absent, n=1, cutoff=_SLIP):
                yield f'{place_of(keys) + ": " if keys else ""}unknown key "{key}"; did you mean "{absent[near[0]]}"?'
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        if not _scalar(item):
            yield from _slips(item, _child(info, key), (*keys, key))


def _letters(key: str) -> str:
    return re.sub("[-_]", "", folded(key))


def _scalar(value: Json) -> bool:
    return not isinstance(value, dict | list | tuple)


def _branch(info: inspect.Type, value: Json) -> inspect.Type:
    """The member of a union that this value is meant for, if that is clear."""
    if isinstance(info, inspect.Metadata):
        return _branch(info.type, value)
    if not isinstance(info, inspect.UnionType) or _scalar(value):
        return info
    members = [_branch(each, value) for each in info.types]
    if not isinstance(value, dict):
        return next((each for each in members if isinstance(each, inspect.CollectionType | inspect.TupleType)), info)
    for each in members:
        if isinstance(each, inspect.DictType) or (
            isinstance(each, inspect.StructType) and (not each.tag_field or value.get(each.tag_field) == each.tag)
        ):
            return each
    return info


def _child(info: inspect.Type, key: Key) -> inspect.Type:
    match info:
        case inspect.StructType():
            return next((field.type for field in info.fields if field.encode_name == key), inspect.AnyType())
        case inspect.UnionType():  # of steps, none of which has this tag
            tags: Any = tuple(each.tag for each in info.types if isinstance(each, inspect.StructType))
            return inspect.LiteralType(tags)
        case inspect.DictType():
            return info.value_type
        case inspect.CollectionType():
            return info.item_type
        case inspect.TupleType():
            return info.item_types[int(key)]
    return inspect.AnyType()


def _failing_key(mapping: JsonObject, fails_alike: Callable[[], bool]) -> str:
    """msgspec does not name a mapping's key. It stops at the first bad value, so halving the mapping finds that."""
    items = list(mapping.items())

    def enough(count: int) -> bool:
        mapping.clear()
        mapping.update(items[:count])
        return fails_alike()

    index = bisect_left(range(1, len(items)), True, key=enough)
    mapping.update(items)
    return items[index][0]


def _keys(info: inspect.Type) -> list[str]:
    if not isinstance(info, inspect.StructType):
        return []
    return [*filter(None, [info.tag_field]), *(field.encode_name for field in info.fields)]


def _choices(info: inspect.Type) -> list[object]:
    if isinstance(info, inspect.UnionType):
        return [choice for each in info.types for choice in _choices(each)]
    return list(info.values) if isinstance(info, inspect.LiteralType) else []
