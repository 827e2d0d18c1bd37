"""LiteLLM's `trim_messages`."""

from collections.abc import Callable

from conformance.engine.options import Space
from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject

PACKAGES = ("litellm",)
OLDEST = {"litellm": "1.115.1"}
VARIANTS = ("trim",)
# Those whose vocabulary comes with the package.
_OPTIONS: Space = {"model": ["gpt-4", None]}


def trimmers() -> Callable[..., object]:
    import functools
    import logging
    import os

    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"  # or importing it fetches the list of models
    from litellm.utils import trim_messages

    logging.getLogger("LiteLLM").setLevel(logging.CRITICAL)
    return lambda budget, model="gpt-4": functools.partial(trim_messages, model=model, max_tokens=budget)


def build(variant: str) -> Subject:
    return from_library("trimming", {}, trimmers, options=_OPTIONS)
