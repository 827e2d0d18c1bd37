"""AutoGen's model contexts. The results of parallel calls are one message there."""

from itertools import groupby
from typing import Any

from conformance.suites.recognising import is_a
from conformance.suites.trimming.adapters import Known, calls_of, message_of


def to_autogen(messages: list[dict[str, Any]]) -> list[Any]:
    from autogen_core import FunctionCall, models

    made: list[Any] = []
    for role, group in groupby(messages, key=lambda each: each["role"]):
        if role == "tool":
            results = [{"content": each["content"], "call_id": each["tool_call_id"], "name": "tool"} for each in group]
            made.append(models.FunctionExecutionResultMessage.model_validate({"content": results}))
            continue
        for each in group:
            if calls := [FunctionCall(id=id, name=name, arguments=text) for id, name, text in calls_of(each)]:
                made.append(models.AssistantMessage(content=calls, thought=each["content"], source=role))
            elif role == "system":
                made.append(models.SystemMessage(content=each["content"]))
            else:
                kind = models.UserMessage if role == "user" else models.AssistantMessage
                made.append(kind(content=each["content"], source=each.get("name", role)))
    return made


def from_autogen(message: Any) -> list[dict[str, Any]]:
    if message.type == "FunctionExecutionResultMessage":
        return [message_of("tool", each.content, answers=each.call_id) for each in message.content]
    role = message.type.removesuffix("Message").lower()
    if isinstance(message.content, list):
        return [message_of(role, message.thought, [(each.id, each.name, each.arguments) for each in message.content])]
    source = getattr(message, "source", role)
    return [message_of(role, message.content) | ({} if source == role else {"name": source})]


async def trim_autogen(make: Any, messages: list[dict[str, Any]], budget: int) -> object:
    context = make(budget)
    for each in to_autogen(messages):
        await context.add_message(each)
    return [plain for each in await context.get_messages() for plain in from_autogen(each)]


def count_messages(context: Any, messages: list[dict[str, Any]]) -> int:
    return len(to_autogen(messages))


def count_tail(context: Any, messages: list[dict[str, Any]]) -> int:
    """The budget is the tail's size. The head and the note come on top of it."""
    own = [each for each in messages if each.get("name") != "System"]
    return int(max(0, len(to_autogen(own)) - context._head_size))


def count_by_client(context: Any, messages: list[dict[str, Any]]) -> Any:
    return context._model_client.count_tokens(to_autogen(messages), tools=context._tool_schema)


def _known(name: str, counter: Any, **capabilities: object) -> Known:
    promised = {"system": "any", "content": "text", **capabilities}
    return Known(
        is_a("autogen_core", f"{name}ChatCompletionContext"), trim_autogen, lambda _: promised, counter=counter
    )


RECOGNISERS = (
    _known("Buffered", count_messages),
    _known("HeadAndTail", count_tail, keeps="ends", rewrites=["notes"], fill="any"),
    _known("TokenLimited", count_by_client, keeps="ends", fill="any"),
)
