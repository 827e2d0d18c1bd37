"""Semantic Kernel's `ChatHistoryTruncationReducer`."""

from collections.abc import Callable

from conformance.engine.options import Space
from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject

PACKAGES = ("semantic-kernel",)
OLDEST = {"semantic-kernel": "1.45.0"}
VARIANTS = ("truncation",)
_OPTIONS: Space = {"threshold_count": [0, 1, 3]}


def reducers() -> Callable[..., object]:
    import logging

    from semantic_kernel.contents import ChatHistoryTruncationReducer

    logging.getLogger("semantic_kernel").setLevel(logging.ERROR)
    return lambda budget, **options: ChatHistoryTruncationReducer(target_count=budget, **options)


def build(variant: str) -> Subject:
    return from_library("trimming", {}, reducers, options=_OPTIONS)
