"""The protocol's schema: a definition for each request and each reply."""

import msgspec

from conformance.contracts.values import JsonObject
from conformance.subjects.stdio.messages import METHODS

_ENVELOPE = {"jsonrpc": {"const": "2.0"}, "id": {"type": ["integer", "string"]}}
_ERROR = {
    "type": "object",
    "required": ["code", "message"],
    "properties": {
        "code": {"type": "integer"},
        "message": {"type": "string"},
        "data": {"type": "object", "properties": {"name": {"type": "string"}, "unavailable": {"type": "boolean"}}},
    },
}


def protocol_schema() -> JsonObject:
    types = [kind for pair in METHODS.values() for kind in pair]
    parts, components = msgspec.json.schema_components(types)
    messages = {"error": _message(error=_ERROR)}
    for method, params, result in zip(METHODS, parts[::2], parts[1::2], strict=True):
        messages[f"{method}.request"] = _message(method={"const": method}, params=params)
        messages[f"{method}.reply"] = _message(result=result)
    return {"anyOf": [{"$ref": f"#/$defs/{name}"} for name in messages], "$defs": messages | components}


def _message(**fields: JsonObject) -> JsonObject:
    return {"type": "object", "required": [*_ENVELOPE, *fields], "properties": _ENVELOPE | fields}
