"""Haystack's `SlidingWindowCompactor`."""

from collections.abc import Callable

from conformance.engine.options import Space
from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject

PACKAGES = ("haystack-ai",)
OLDEST = {"haystack-ai": "3.4.1"}
VARIANTS = ("sliding-window",)
_OPTIONS: Space = {"min_keep_steps": [1, 0, 2], "omission_note": ["default", None]}


def compactors() -> Callable[..., object]:
    import os
    import warnings

    os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "False"
    from haystack.hooks.compaction import SlidingWindowCompactor

    warnings.filterwarnings("ignore", message=".*experimental")
    return lambda budget, **options: SlidingWindowCompactor(**options)


def build(variant: str) -> Subject:
    return from_library("trimming", {}, compactors, options=_OPTIONS)
