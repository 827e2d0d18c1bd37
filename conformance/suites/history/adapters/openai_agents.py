"""A `Session` of the OpenAI Agents SDK. Its items are those of the Responses API, in which each tool call is one."""

from typing import Any

from conformance.suites.history.adapters import Adapter, then
from conformance.suites.recognising import Recogniser, has


def to_item(message: Any) -> Any:
    for call in message.get("tool_calls", ()):
        return {"type": "function_call", "call_id": call["id"], **call["function"]}
    item = dict(message)
    if isinstance(item["content"], list):
        text = "output_text" if item["role"] == "assistant" else "input_text"
        item["content"] = [
            block | {"type": text}
            if "text" in block
            else {"type": "input_image", "image_url": block["image_url"]["url"]}
            for block in item["content"]
        ]
    if item["role"] != "tool":
        return item
    named = {"name": item["name"]} if "name" in item else {}
    return {"type": "function_call_output", "call_id": item["tool_call_id"], "output": item["content"], **named}


def from_item(item: Any) -> Any:
    if not isinstance(item, dict):
        return item
    if item.get("type") == "function_call":
        return {"role": "assistant", "tool_calls": [{"id": item.get("call_id"), "function": item}]}
    if item.get("type") == "function_call_output":
        item = item | {"role": "tool", "content": item.get("output"), "tool_call_id": item.get("call_id")}
    return item | {"content": list(map(from_part, item["content"]))} if isinstance(item.get("content"), list) else item


def from_part(part: Any) -> Any:
    match part:
        case {"type": "input_text" | "output_text"}:
            return part | {"type": "text"}
        case {"type": "input_image", "image_url": url}:
            return {"type": "image_url", "image_url": {"url": url}}
    return part


class AgentsSession(Adapter):
    def append(self, session: str, messages: Any) -> Any:
        return self.at(session).add_items(list(map(to_item, messages)))

    def read(self, session: str) -> Any:
        return then(self.at(session).get_items(), lambda items: list(map(from_item, items)))

    def last(self, session: str, n: int) -> Any:
        return then(self.at(session).get_items(n), lambda items: list(map(from_item, items)))

    def pop(self, session: str) -> Any:
        return then(self.at(session).pop_item(), from_item)

    def clear(self, session: str) -> Any:
        return self.at(session).clear_session()


_PROTOCOL = has("add_items", "get_items", "pop_item", "clear_session")
RECOGNISERS = (Recogniser(_PROTOCOL, AgentsSession, lambda _: {"history.tool_calls": "apart"}),)
