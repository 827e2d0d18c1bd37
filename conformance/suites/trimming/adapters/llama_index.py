"""LlamaIndex's `ChatMemoryBuffer` and `Memory`."""

from typing import Any

from conformance.engine.errors import UsageError
from conformance.suites.recognising import is_a
from conformance.suites.trimming.adapters import Known, calls_of, message_of

_WAY_OUT = "the kit writes conversations to it, so make it with its default store, which is in memory"


def to_llama(message: dict[str, Any]) -> Any:
    from llama_index.core.base.llms import types

    blocks = [] if message["content"] is None else [types.TextBlock(text=message["content"])]
    more = {key: message[key] for key in ("tool_calls", "tool_call_id") if key in message}
    if hasattr(types, "ToolCallBlock"):  # older releases keep calls among the further keys
        more.pop("tool_calls", None)
        calls = calls_of(message)
        blocks += [types.ToolCallBlock(tool_call_id=id, tool_name=name, tool_kwargs=text) for id, name, text in calls]
    return types.ChatMessage(role=message["role"], blocks=blocks, additional_kwargs=more)


def from_llama(message: Any) -> dict[str, Any]:
    more, blocks = message.additional_kwargs, [each for each in message.blocks if each.block_type == "tool_call"]
    calls = calls_of(more) + [(each.tool_call_id, each.tool_name, each.tool_kwargs) for each in blocks]
    return message_of(message.role.value, message.content, calls, more.get("tool_call_id"))


async def trim_buffer(make: Any, messages: list[dict[str, Any]], budget: int, method: str = "get") -> object:
    buffer = make(budget)
    buffer.set([to_llama(each) for each in messages])
    return [from_llama(each) for each in (buffer.get() if method == "get" else await buffer.aget())]


def count_buffer(buffer: Any, messages: list[dict[str, Any]]) -> Any:
    return buffer._token_count_for_messages([to_llama(each) for each in messages])


async def trim_memory(make: Any, messages: list[dict[str, Any]], budget: int) -> object:
    memory, given = make(budget), [to_llama(each) for each in messages]
    try:
        if given[:-1]:
            await memory.aput_messages(given[:-1])
        if given:
            await memory.aput(given[-1])
        return [from_llama(each) for each in await memory.aget()]
    finally:
        if engine := memory.sql_store._async_engine:  # its connection holds a thread
            await engine.dispose()


def count_memory(memory: Any, messages: list[dict[str, Any]]) -> Any:
    """The least `token_limit` whose share holds them. As in the library, 170 * 0.7 is just under 119."""
    tokens = sum(memory._estimate_token_count(to_llama(each)) for each in messages)
    limit = int(tokens / memory.chat_history_token_ratio)
    return limit + (limit * memory.chat_history_token_ratio < tokens)


def _of_buffer(buffer: Any) -> dict[str, object]:
    if type(buffer.chat_store).__name__ != "SimpleChatStore" or buffer.get_all():
        raise UsageError(f"its chat store may hold your data; {_WAY_OUT}")
    return {"system": "any", "protects": "newest", "content": "text"}


def _of_memory(memory: Any) -> dict[str, object]:
    store = memory.sql_store
    if not str(getattr(store, "async_database_uri", "")).endswith("///:memory:") or store._async_engine:
        raise UsageError(f"its database may hold your data; {_WAY_OUT}")
    if memory.memory_blocks:
        raise UsageError("its memory blocks may call a model or write to a store; make it without them")
    # It flushes in lumps.
    return {"system": "any", "protects": "turn", "fill": "any", "content": "text"}


RECOGNISERS = (
    Known(is_a("llama_index", "ChatMemoryBuffer"), trim_buffer, _of_buffer, counter=count_buffer, twins=("aget",)),
    Known(is_a("llama_index", "Memory"), trim_memory, _of_memory, counter=count_memory),
)
