"""Haystack's `DocumentSplitter`, by word."""

import os
from collections.abc import Callable

from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject

PACKAGES = ("haystack-ai",)
VARIANTS = ("word",)


def splitters() -> Callable[[int, int], object]:
    os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "False"
    from haystack.components.preprocessors import DocumentSplitter

    return lambda size, overlap: DocumentSplitter(split_by="word", split_length=size, split_overlap=overlap)


def build(variant: str) -> Subject:
    return from_library("chunking", {}, splitters)
