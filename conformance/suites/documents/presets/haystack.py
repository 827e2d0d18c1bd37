"""Haystack's `MarkdownHeaderSplitter`, without a secondary split."""

import logging
import os
from collections.abc import Callable

from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject

PACKAGES = ("haystack-ai",)
VARIANTS = ("markdown",)


def splitters() -> Callable[[int], object]:
    os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "False"
    from haystack.components.preprocessors import MarkdownHeaderSplitter

    logging.getLogger("haystack").setLevel(logging.ERROR)
    splitter = MarkdownHeaderSplitter()
    return lambda size: splitter


def build(variant: str) -> Subject:
    return from_library("documents", {}, splitters)
