"""Reading messages and log events, which may have any shape."""

import json

from conformance.contracts.values import Json


def at(value: Json, *keys: str) -> Json:
    """What lies under these keys, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def tool_call(id: str, name: str, arguments: Json, *, ascii: bool) -> Json:
    """As chat completions have it. A string is sent as it stands."""
    text = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=ascii)
    return {"id": id, "type": "function", "function": {"name": name, "arguments": text}}


def text_of(content: Json) -> str:
    """A message's content, be it a string or blocks."""
    if not isinstance(content, list):
        return content if isinstance(content, str) else ""
    blocks = (block for block in content if isinstance(block, dict) and block.get("type") == "text")
    return "\n".join(block["text"] for block in blocks if isinstance(block.get("text"), str))
