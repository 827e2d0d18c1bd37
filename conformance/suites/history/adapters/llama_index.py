"""LlamaIndex's chat stores, plain and asynchronous, and its `Memory`."""

import json
from functools import partial
from typing import Any

from conformance.suites.history.adapters import Adapter, in_turn, overrides, then
from conformance.suites.recognising import Recogniser, is_a

# Each plain call of a chat store, with its asynchronous twin.
_TWINS = {
    "append": ("add_message", "async_add_message"),
    "read": ("get_messages", "aget_messages"),
    "replace": ("set_messages", "aset_messages"),
    "pop": ("delete_last_message", "adelete_last_message"),
    "clear": ("delete_messages", "adelete_messages"),
}


def to_llama(message: Any) -> Any:
    from llama_index.core.base.llms import types

    content, calls = message["content"], message.get("tool_calls", ())
    more = {key: message[key] for key in ("name", "tool_call_id") if key in message}
    parts: Any = [{"text": content}] if isinstance(content, str) else content or ()
    # Its blocks have no place for further keys.
    more |= {key: part[key] for part in parts for key in part.keys() - {"type", "text", "image_url"}}
    blocks = [
        types.TextBlock(text=part["text"]) if "text" in part else types.ImageBlock(url=part["image_url"]["url"])
        for part in parts
    ]
    if hasattr(types, "ToolCallBlock"):
        for call in calls:
            name, arguments = call["function"]["name"], json.loads(call["function"]["arguments"])
            blocks.append(types.ToolCallBlock(tool_call_id=call["id"], tool_name=name, tool_kwargs=arguments))
    elif calls:
        more["tool_calls"] = calls
    return types.ChatMessage(role=message["role"], blocks=blocks, additional_kwargs=more)


def from_llama(message: Any) -> Any:
    if message is None:
        return None
    content, calls = list[Any](), []
    for block in message.blocks:
        if block.block_type == "tool_call":
            arguments = block.tool_kwargs if isinstance(block.tool_kwargs, str) else json.dumps(block.tool_kwargs)
            calls.append({"id": block.tool_call_id, "function": {"name": block.tool_name, "arguments": arguments}})
        elif block.block_type == "image":
            content.append({"type": "image_url", "image_url": {"url": str(block.url)}})
        else:
            content.append({"type": block.block_type, "text": getattr(block, "text", None)})
    return {"tool_calls": calls, **message.additional_kwargs, "role": message.role.value, "content": content}


def all_from_llama(messages: Any) -> Any:
    return list(map(from_llama, messages))


class ChatStore(Adapter):
    per_session = False

    def __init__(self, make: Any) -> None:
        super().__init__(make)
        store = self.at()
        self.calls = {
            method: [plain] + [twin] * overrides(store, twin, "BaseChatStore")
            for method, (plain, twin) in _TWINS.items()
        }
        self.calls["pop"].append("delete_message")
        if not self.has_place and hasattr(store, "from_persist_path"):
            vars(self)["reopen"] = self.save_and_load

    def serving(self, method: str, session: str) -> Any:
        return partial(getattr(self.at(), self.call(method)), session)

    def append(self, session: str, messages: Any) -> Any:
        return in_turn(self.serving("append", session), list(map(to_llama, messages)))

    def read(self, session: str) -> Any:
        return then(self.serving("read", session)(), all_from_llama)

    def replace(self, session: str, messages: Any) -> Any:
        return self.serving("replace", session)(list(map(to_llama, messages)))

    def pop(self, session: str) -> Any:
        if self.call("pop") != "delete_message":
            return then(self.serving("pop", session)(), from_llama)
        count = len(self.at().get_messages(session))
        return from_llama(self.at().delete_message(session, count - 1)) if count else None

    def clear(self, session: str) -> Any:
        return then(self.serving("clear", session)(), lambda _: None)

    def save_and_load(self) -> None:
        self.at().persist(path := f"{self.folder.name}/chat_store.json")
        self.objects[""] = type(self.at()).from_persist_path(path)


class AsyncChatStore(Adapter):
    per_session = False
    calls = {"append": ["add_messages", "add_message"]}

    def append(self, session: str, messages: Any) -> Any:
        add, converted = (
            partial(getattr(self.at(), name := self.call("append")), session),
            list(map(to_llama, messages)),
        )
        return add(converted) if name.endswith("s") else in_turn(add, converted)

    def read(self, session: str) -> Any:
        return then(self.at().get_messages(session), all_from_llama)

    def last(self, session: str, n: int) -> Any:
        """Its `limit` counts from the oldest."""
        page = partial(self.at().get_messages, session, limit=n)
        found = then(self.at().count_messages(session), lambda count: page(offset=max(0, count - n)))
        return then(found, all_from_llama)

    def replace(self, session: str, messages: Any) -> Any:
        return self.at().set_messages(session, list(map(to_llama, messages)))

    def clear(self, session: str) -> Any:
        return self.at().delete_messages(session)


class LlamaMemory(Adapter):
    calls = {"append": ["aput_messages", "aput"]}

    def at(self, session: str = "") -> Any:
        if not session:
            raise ValueError("Memory takes an empty id as a request for a random one")
        return super().at(session)

    def append(self, session: str, messages: Any) -> Any:
        put, converted = getattr(self.at(session), name := self.call("append")), list(map(to_llama, messages))
        return put(converted) if name.endswith("s") else in_turn(put, converted)

    def read(self, session: str) -> Any:
        return then(self.at(session).aget_all(), all_from_llama)

    def replace(self, session: str, messages: Any) -> Any:
        return self.at(session).aset(list(map(to_llama, messages)))

    def clear(self, session: str) -> Any:
        return self.at(session).areset()

    def endings(self, made: Any) -> Any:
        return super().endings(made.sql_store)


def _capabilities(made: object) -> dict[str, object]:
    """A message is a list of blocks, and a call's arguments are parsed."""
    return {"history.form": "equivalent"}


RECOGNISERS = (
    Recogniser(is_a("llama_index", "BaseChatStore"), ChatStore, _capabilities),
    Recogniser(is_a("llama_index", "AsyncDBChatStore"), AsyncChatStore, _capabilities),
    Recogniser(is_a("llama_index", "Memory"), LlamaMemory, _capabilities),
)
