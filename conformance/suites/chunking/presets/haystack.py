"""Haystack's `DocumentSplitter`: by word, by its other fixed units, and by a function."""

import os
from collections.abc import Callable
from typing import Any

from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject

PACKAGES = ("haystack-ai",)
OLDEST = {"haystack-ai": "2.6.1"}
VARIANTS = ("word",)


def splitters() -> Callable[..., object]:
    os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "False"
    from haystack.components.preprocessors import DocumentSplitter

    def make(size: int, overlap: int, split_by: Any = "word") -> object:
        def windows(text: str) -> list[str]:
            return [text[start : start + size] for start in range(0, len(text), size)]

        function: Any = {"splitting_function": windows} if split_by == "function" else {}
        return DocumentSplitter(split_by=split_by, split_length=size, split_overlap=overlap, **function)

    return make


def build(variant: str) -> Subject:
    units = ["word", "line", "period", "passage", "page", "function"]
    return from_library("chunking", {}, splitters, options={"split_by": units})
