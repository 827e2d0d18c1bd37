"""LiteLLM's `trim_messages`, as a `functools.partial` that has its model and `max_tokens`."""

from typing import Any

from conformance.suites.trimming.adapters import Known


def trim_litellm(make: Any, messages: list[dict[str, Any]], budget: int) -> object:
    return make(budget)(messages)


def count_litellm(trimmer: Any, messages: list[dict[str, Any]]) -> Any:
    from litellm import token_counter

    return token_counter(model=trimmer.keywords.get("model") or "", messages=messages)


def _matches(made: Any) -> bool:
    function = getattr(made, "func", None)
    return getattr(function, "__name__", "") == "trim_messages" and function.__module__.startswith("litellm")


_CAPABILITIES = {"pairs": "any", "protects": "results", "rewrites": ["shortens", "merges"], "fill": "any"}
RECOGNISERS = (Known(_matches, trim_litellm, lambda made: _CAPABILITIES, counter=count_litellm),)
