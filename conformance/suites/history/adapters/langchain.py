"""LangChain's `BaseChatMessageHistory`."""

import json
from typing import Any

from conformance.suites.history.adapters import Adapter, in_turn, overrides, then
from conformance.suites.recognising import Recogniser, is_a

_BASE = "BaseChatMessageHistory"
_ROLES = {"human": "user", "ai": "assistant"}
_PLAIN = {"append": ["add_messages", "add_message"], "read": ["messages"], "clear": ["clear"]}
_TWINS = {"append": ["aadd_messages", "aadd_message"], "read": ["aget_messages"], "clear": ["aclear"]}


def to_langchain(message: Any) -> Any:
    from langchain_core import messages

    fields = {"content": message["content"] or "", "name": message.get("name")}
    if message["role"] == "tool":
        return messages.ToolMessage(tool_call_id=message["tool_call_id"], **fields)
    if message["role"] != "assistant":
        return (messages.HumanMessage if message["role"] == "user" else messages.SystemMessage)(**fields)
    calls = [
        {"id": call["id"], "name": call["function"]["name"], "args": json.loads(call["function"]["arguments"])}
        for call in message.get("tool_calls", ())
    ]
    return messages.AIMessage(tool_calls=calls, **fields)


def from_langchain(message: Any) -> Any:
    calls = [
        {"id": call["id"], "function": {"name": call["name"], "arguments": json.dumps(call["args"])}}
        for call in getattr(message, "tool_calls", ())
    ]
    role = getattr(message, "role", None) or _ROLES.get(message.type, message.type)
    answers = getattr(message, "tool_call_id", None)
    return {
        "role": role,
        "content": message.content,
        "name": message.name,
        "tool_calls": calls,
        "tool_call_id": answers,
    }


def calls_of(history: Any) -> dict[str, list[str]]:
    """The SQL histories serve only the calls of the mode that they were made in."""
    own = vars(history)
    modes = [bool(own[name]) for name in ("async_mode", "_aconnection") if name in own]
    return {
        method: [name for name in _PLAIN[method] if True not in modes]
        + [name for name in _TWINS[method] if False not in modes and overrides(history, name, _BASE)]
        or _PLAIN[method]
        for method in _PLAIN
    }


class LangChainHistory(Adapter):
    def library_calls(self, method: str) -> list[str]:
        self.calls = self.calls or calls_of(self.at(next(iter(self.objects), "first")))
        return super().library_calls(method)

    def append(self, session: str, messages: Any) -> Any:
        history, converted = self.at(session), list(map(to_langchain, messages))
        add = getattr(history, name := self.call("append"))
        return add(converted) if name.endswith("s") else in_turn(add, converted)

    def read(self, session: str) -> Any:
        history = self.at(session)
        found = history.messages if self.call("read") == "messages" else history.aget_messages()
        return then(found, lambda messages: list(map(from_langchain, messages)))

    def clear(self, session: str) -> Any:
        return getattr(self.at(session), self.call("clear"))()


# It holds a call's arguments parsed, and has no null content.
RECOGNISERS = (Recogniser(is_a("langchain", _BASE), LangChainHistory, lambda _: {"history.form": "equivalent"}),)
