"""The protocol's schema: a definition for each request and each reply."""

from typing import Any

import msgspec

from conformance.contracts.values import JsonObject
from conformance.register import suite_names
from conformance.subjects.stdio.messages import Hello, Initialize, Params, methods_of

_ENVELOPE = {"jsonrpc": {"const": "2.0"}, "id": {"type": ["integer", "string"]}}
_FLAG = {"type": "boolean"}
_ERROR = {
    "type": "object",
    "required": ["code", "message"],
    "properties": {
        "code": {"type": "integer"},
        "message": {"type": "string"},
        "data": {
            "type": "object",
            "properties": {"name": {"type": "string"}, "unavailable": _FLAG, "programmingError": _FLAG},
        },
    },
}


class Opened(Params):
    optional_methods: tuple[str, ...] = ()


def message_types() -> dict[str, tuple[Any, Any]]:
    """For each method, the types of its parameters and of its result."""
    types: dict[str, tuple[Any, Any]] = {"initialize": (Initialize, Hello), "reset": (Params, None)}
    for method in (method for suite in suite_names() for method in methods_of(suite).values()):
        result = method.result
        if method.wire.flag:
            result = msgspec.defstruct(f"{method.name}.result", [(method.wire.flag, bool, False)]) | None
        elif method.opens:
            result = Opened | None if any(each.optional for each in method.opened()) else None
        types[method.name] = method.params, result
        for back in method.callbacks.values():
            params = msgspec.defstruct(f"{back.name}.params", [("handle", int), ("request", back.request)])
            types[back.name] = params, back.result
    return types


def protocol_schema() -> JsonObject:
    methods = message_types()
    types = [kind for pair in methods.values() for kind in pair]
    parts, components = msgspec.json.schema_components(types)
    messages = {"error": _message(error=_ERROR)}
    for method, params, result in zip(methods, parts[::2], parts[1::2], strict=True):
        messages[f"{method}.request"] = _message(method={"const": method}, params=params)
        messages[f"{method}.reply"] = _message(result=result)
    return {"anyOf": [{"$ref": f"#/$defs/{name}"} for name in messages], "$defs": messages | components}


def _message(**fields: JsonObject) -> JsonObject:
    return {"type": "object", "required": [*_ENVELOPE, *fields], "properties": _ENVELOPE | fields}
