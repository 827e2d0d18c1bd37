"""Haystack's `SlidingWindowCompactor`. It is given the budget with each call, and Haystack's approximate counter."""

import json
from typing import Any

from conformance.suites.recognising import is_a
from conformance.suites.trimming.adapters import Known, calls_of, message_of


def to_haystack(messages: list[dict[str, Any]]) -> list[Any]:
    from haystack.dataclasses import ChatMessage, ToolCall

    made = []
    known: dict[str, Any] = {}
    for each in messages:
        calls = [ToolCall(id=id, tool_name=name, arguments=json.loads(text)) for id, name, text in calls_of(each)]
        known |= {call.id: call for call in calls}
        if id := each.get("tool_call_id"):
            made.append(ChatMessage.from_tool(each["content"], known.get(id) or ToolCall("tool", {}, id)))
        elif calls:
            made.append(ChatMessage.from_assistant(each["content"], tool_calls=calls))
        else:
            made.append(getattr(ChatMessage, f"from_{each['role']}")(each["content"]))
    return made


def from_haystack(message: Any) -> dict[str, Any]:
    if result := message.tool_call_result:
        return message_of("tool", result.result, answers=result.origin.id)
    calls = [(call.id, call.tool_name, call.arguments) for call in message.tool_calls]
    return message_of(message.role.value, message.text, calls)


def trim_haystack(make: Any, messages: list[dict[str, Any]], budget: int) -> object:
    from haystack.token_counters import ApproximateTokenCounter

    given = to_haystack(messages)
    kept = make(budget).compact(given, budget, ApproximateTokenCounter())
    messages[:] = map(from_haystack, given)  # so that an edit of its input shows
    return [from_haystack(each) for each in (given if kept is None else kept)]


def count_haystack(compactor: Any, messages: list[dict[str, Any]]) -> Any:
    from haystack.token_counters import ApproximateTokenCounter

    return ApproximateTokenCounter().count(to_haystack(messages))


def _capabilities(compactor: Any) -> dict[str, object]:
    return {"budget": "soft", "rewrites": ["notes"] if compactor.omission_note else [], "content": "text"}


RECOGNISERS = (Known(is_a("haystack", "SlidingWindowCompactor"), trim_haystack, _capabilities, counter=count_haystack),)
