"""AutoGen's model contexts."""

from collections.abc import Callable
from typing import Any

from conformance.engine.options import Space
from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject

PACKAGES = ("autogen-core",)
OLDEST = {"autogen-core": "0.7.5"}
VARIANTS = ("token-limited", "buffered", "head-and-tail")
_OPTIONS: dict[str, Space] = {
    "token-limited": {"tool_schema": [None, [{"name": "search"}]]},
    "head-and-tail": {"head_size": [1, 2, 3]},
}


class ScriptedClient:
    """Stands in for a model's client, of which the context needs only a count."""

    def count_tokens(self, messages: list[Any], *, tools: list[Any]) -> int:
        return sum(3 + len(str(each.content)) // 4 for each in messages) + len(tools)


def contexts(kind: str) -> Callable[..., object]:
    from autogen_core import model_context

    def make(budget: int, head_size: int = 1, **options: Any) -> object:
        if kind == "buffered":
            return model_context.BufferedChatCompletionContext(budget)
        if kind == "head-and-tail":
            return model_context.HeadAndTailChatCompletionContext(head_size, budget)
        return model_context.TokenLimitedChatCompletionContext(ScriptedClient(), token_limit=budget, **options)

    return make


def build(variant: str) -> Subject:
    return from_library("trimming", {}, contexts, variant, options=_OPTIONS.get(variant))
