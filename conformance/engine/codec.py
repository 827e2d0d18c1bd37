"""The edge between JSON and typed values, with errors that name the place, the cause and the way out."""

import functools
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from conformance.contracts.values import Json
from conformance.engine.errors import UsageError, suggest
from conformance.engine.files import read_json

if TYPE_CHECKING:
    from jsonschema import ValidationError

T = TypeVar("T")


def encode(value: object) -> Json:
    """Plain JSON, the same for equal values. msgspec itself omits a default only if it is the very same object."""
    if isinstance(value, msgspec.Struct):
        config = value.__struct_config__
        data = {config.tag_field: config.tag} if config.tag_field else {}
        for name, key, default in _fields(value.__class__):
            item = getattr(value, name)
            if not (config.omit_defaults and item == default):
                data[key] = encode(item)
        return data
    if isinstance(value, dict):
        return {key: encode(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [encode(item) for item in value]
    return value


@functools.cache
def _fields(kind: type[msgspec.Struct]) -> list[tuple[str, str, object]]:
    return [
        (field.name, field.encode_name, field.default_factory() if callable(field.default_factory) else field.default)
        for field in msgspec.structs.fields(kind)
    ]


def decode(data: Json, kind: type[T], place: str, *, strict: bool = True) -> T:
    try:
        return msgspec.convert(data, kind, strict=strict)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise UsageError(f"{place}: {_explain(str(error), data, kind)}") from None


def read(path: Path, kind: type[T], *, newest: int = 1) -> T:
    """A stored file of one of the kit's formats."""
    data = read_json(path)
    refuse_newer(data, str(path), newest)
    return decode(data, kind, str(path))


def refuse_newer(data: Json, place: str, newest: int = 1) -> None:
    for key in ("schemaVersion", "schema_version") if isinstance(data, dict) else ():
        if isinstance(version := data.get(key), int) and version > newest:
            raise UsageError(f"{place}: {key} is {version}; this release reads up to {newest}, so upgrade the kit")


def _explain(message: str, data: Json, kind: Any) -> str:
    """msgspec finds the place quickly; the JSON Schema knows what would have been right there."""
    from jsonschema import Draft202012Validator

    cause, _, path = message.partition(" - at `")
    path = path.rstrip("`") or "$"
    where = path.removeprefix("$").removeprefix(".")
    errors = [
        error
        for error in _leaves(Draft202012Validator(msgspec.json.schema(kind)).iter_errors(data))
        if error.json_path == path
    ]
    if unknown := re.search("unknown field `(.*)`", cause):
        known = {key: None for e in errors if isinstance(e.schema, dict) for key in e.schema.get("properties", ())}
        return f'{where + ": " if where else ""}unknown key "{unknown[1]}"; {suggest(unknown[1], known)}'
    choices = {value: None for e in errors if isinstance(e.schema, dict) for value in e.schema.get("enum", ())}
    if choices and isinstance(errors[0].instance, str) and errors[0].instance in map(str, choices):
        return f'{where} is the string "{errors[0].instance}"; write it without quotes'
    if choices:
        return (
            f"{where or 'the value'} is {json.dumps(errors[0].instance)[:80]}; {suggest(errors[0].instance, choices)}"
        )
    return f"{where + ': ' if where else ''}{cause[0].lower()}{cause[1:]}"


def _leaves(errors: Iterable["ValidationError"]) -> Iterator["ValidationError"]:
    for error in errors:
        yield from _leaves(error.context) if error.context else [error]
