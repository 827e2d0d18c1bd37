"""Haystack's `MarkdownHeaderSplitter`."""

import logging
import os
from collections.abc import Callable

from conformance.engine.options import Space
from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject

PACKAGES = ("haystack-ai",)
OLDEST = {"haystack-ai": "3.4.1"}
VARIANTS = ("markdown",)
_OPTIONS: Space = {
    "keep_headers": [True, False],
    "header_split_levels": [None, [1, 2], [1]],
    "secondary_split": [None, "word", "line", "passage", "period"],
    "split_overlap": [0, 2],
    "split_threshold": [0, 3],
    "skip_empty_documents": [True, False],
}


def splitters() -> Callable[..., object]:
    os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "False"
    from haystack.components.preprocessors import MarkdownHeaderSplitter

    logging.getLogger("haystack").setLevel(logging.ERROR)
    return lambda size, **options: MarkdownHeaderSplitter(split_length=size, **options)


def build(variant: str) -> Subject:
    return from_library("documents", {}, splitters, options=_OPTIONS)
