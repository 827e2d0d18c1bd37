"""LangChain's `trim_messages`, as the runnable that it gives when it is called without messages."""

import json
from typing import Any

from conformance.engine.errors import UsageError
from conformance.suites.trimming.adapters import Known, calls_of, message_of

ROLES = {"system": "system", "human": "user", "ai": "assistant", "tool": "tool"}


def to_langchain(messages: list[dict[str, Any]]) -> list[Any]:
    from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage

    made: list[Any] = []
    for each in messages:
        content, name = each["content"] or "", each.get("name")
        if each["role"] == "tool":
            made.append(ToolMessage(content, tool_call_id=each["tool_call_id"]))
        elif each["role"] == "assistant":
            calls = [{"id": id, "name": tool, "args": json.loads(text)} for id, tool, text in calls_of(each)]
            # Its content cannot be null, so a field that it does not count says which was meant.
            kind = {"empty": each["content"] == ""}
            made.append(AIMessage(content, name=name, tool_calls=calls, response_metadata=kind))
        else:
            made.append((HumanMessage if each["role"] == "user" else SystemMessage)(content, name=name))
    return made


def from_langchain(message: Any) -> dict[str, Any]:
    calls = [(call["id"], call["name"], call["args"]) for call in getattr(message, "tool_calls", ())]
    plain = message_of(ROLES[message.type], message.content, calls, getattr(message, "tool_call_id", None))
    if message.response_metadata.get("empty"):
        plain["content"] = message.content
    return plain | ({"name": message.name} if message.name else {})


async def trim_langchain(make: Any, messages: list[dict[str, Any]], budget: int, method: str = "invoke") -> object:
    given, trimmer = to_langchain(messages), make(budget)
    kept = trimmer.invoke(given) if method == "invoke" else await trimmer.ainvoke(given)
    messages[:] = map(from_langchain, given)  # so that an edit of its input shows
    return [from_langchain(each) for each in kept]


def count_langchain(trimmer: Any, messages: list[dict[str, Any]]) -> Any:
    import inspect

    from langchain_core.messages import BaseMessage, utils

    counter = trimmer.func.keywords["token_counter"]
    counter = utils.count_tokens_approximately if counter == "approximate" else counter
    counter = getattr(counter, "get_num_tokens_from_messages", counter)
    if next(iter(inspect.signature(counter).parameters.values())).annotation is BaseMessage:
        return sum(map(counter, to_langchain(messages)))
    return counter(to_langchain(messages))


def _matches(made: Any) -> bool:
    inner = getattr(getattr(made, "func", None), "func", None)
    return getattr(inner, "__name__", "") == "trim_messages" and type(made).__module__.startswith("langchain_core")


def _roles(given: Any) -> list[str]:
    kinds = given if isinstance(given, list | tuple) else [given] if given else []
    names = [each if isinstance(each, str) else each.model_fields["type"].default for each in kinds]
    if unknown := set(names) - ROLES.keys():
        raise UsageError(f'it starts or ends on "{min(unknown)}" messages; the kit gives only {", ".join(ROLES)}')
    return [ROLES[name] for name in names]


def _capabilities(trimmer: Any) -> dict[str, object]:
    options = trimmer.func.keywords
    starts, ends = _roles(options.get("start_on")), _roles(options.get("end_on"))
    first = options.get("strategy") == "first"
    # It leaves pairs to `start_on`, and to `end_on` where it cuts at the end.
    whole = bool(ends) and set(ends) <= {"user"} if first else bool(starts) and "tool" not in starts
    return {
        "keeps": "oldest" if first else "newest",
        "system": "kept" if options.get("include_system") else "any",
        "pairs": "kept" if whole and "assistant" not in ends else "any",
        "rewrites": ["shortens"] if options.get("allow_partial") else [],
        "fill": "any" if first and ends else "turns",
        "starts_on": starts,
        "ends_on": ends,
    }


RECOGNISERS = (Known(_matches, trim_langchain, _capabilities, counter=count_langchain, twins=("ainvoke",)),)
