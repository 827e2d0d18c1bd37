"""The edge between JSON and typed values, with errors that name the place, the cause and the way out."""

import functools
from pathlib import Path
from typing import TypeVar

import msgspec

from conformance.contracts.values import Foreign, Json
from conformance.engine.errors import UsageError
from conformance.engine.files import read_json

T = TypeVar("T")
_VERSION_KEYS = ("schemaVersion", "schema_version", "report_schema_version")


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
    except UnicodeError:
        raise UsageError(f"{place}: a key or a name holds a lone surrogate, which is no text; remove it") from None
    except msgspec.ValidationError as error:
        from conformance.engine.explaining import explain

        raise UsageError(f"{place}: {explain(str(error), data, kind, strict=strict)}") from None


def read(path: Path, kind: type[T], *, newest: int = 1) -> T:
    """A stored file of one of the kit's formats."""
    data = read_json(path)
    refuse_newer(data, str(path), newest)
    value = decode(data, kind, str(path))
    if isinstance(value, Foreign):
        refuse_slips(data, kind, str(path))
    return value


def refuse_slips(data: Json, kind: type, place: str) -> None:
    """For what a person wrote in another project's format, where unknown keys are otherwise ignored."""
    from conformance.engine.explaining import slips

    if slip := next(slips(data, kind), None):
        raise UsageError(f"{place}: {slip}")


def refuse_newer(data: Json, place: str, newest: int = 1) -> None:
    for key in _VERSION_KEYS if isinstance(data, dict) else ():
        if isinstance(version := data.get(key), int) and version > newest:
            raise UsageError(f"{place}: {key} is {version}; this release reads up to {newest}, so upgrade the kit")
