"""LangChain's `trim_messages`."""

from collections.abc import Callable
from typing import Any

from conformance.engine.options import Space
from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject

PACKAGES = ("langchain-core",)
OLDEST = {"langchain-core": "0.3.6"}
VARIANTS = {"trim-last": "last", "trim-first": "first"}
_BOTH: Space = {
    "allow_partial": [False, True],
    "end_on": [None, "human", ["human", "tool"]],
    "token_counter": ["approximate", "messages"],
}
_LAST: Space = {"include_system": [False, True], "start_on": [None, "human", ["human", "ai"]]}


def trimmers(strategy: str) -> Callable[..., object]:
    from langchain_core.messages import utils

    usual = "approximate" if hasattr(utils, "count_tokens_approximately") else "messages"

    def make(budget: int, token_counter: str = usual, **options: Any) -> object:
        counter = len if token_counter == "messages" else utils.count_tokens_approximately
        return utils.trim_messages(max_tokens=budget, strategy=strategy, token_counter=counter, **options)

    return make


def build(variant: str) -> Subject:
    from langchain_core.messages import utils

    options = {**_LAST, **_BOTH} if variant == "trim-last" else {**_BOTH}
    if not hasattr(utils, "count_tokens_approximately"):
        del options["token_counter"]
    return from_library("trimming", {}, trimmers, VARIANTS[variant], options=options)
