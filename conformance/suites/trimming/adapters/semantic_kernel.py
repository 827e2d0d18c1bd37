"""Semantic Kernel's `ChatHistoryTruncationReducer`."""

from typing import Any

from conformance.suites.recognising import is_a
from conformance.suites.trimming.adapters import Known, calls_of, message_of


def to_kernel(message: dict[str, Any]) -> Any:
    from semantic_kernel import contents

    items: list[Any] = [] if message["content"] is None else [contents.TextContent(text=message["content"])]
    items += [contents.FunctionCallContent(id=id, name=name, arguments=text) for id, name, text in calls_of(message)]
    if id := message.get("tool_call_id"):
        items = [contents.FunctionResultContent(id=id, result=message["content"])]
    return contents.ChatMessageContent(role=contents.AuthorRole(message["role"]), items=items)


def from_kernel(message: Any) -> dict[str, Any]:
    if message.role.value == "tool":
        return message_of("tool", message.items[0].result, answers=message.items[0].id)
    calls = [(each.id, each.name, each.arguments) for each in message.items if hasattr(each, "arguments")]
    return message_of(message.role.value, message.content, calls)


async def trim_kernel(make: Any, messages: list[dict[str, Any]], budget: int) -> object:
    reducer = make(budget)
    for each in messages:
        reducer.add_message(to_kernel(each))
    await reducer.reduce()
    return [from_kernel(each) for each in reducer.messages]


def count_messages(reducer: Any, messages: list[dict[str, Any]]) -> int:
    return len(messages)


# It waits for its threshold, and grows the window to hold a run of calls.
_CAPABILITIES = {"budget": "soft", "content": "text"}
_MATCHES = is_a("semantic_kernel", "ChatHistoryTruncationReducer")
RECOGNISERS = (Known(_MATCHES, trim_kernel, lambda made: _CAPABILITIES, counter=count_messages),)
