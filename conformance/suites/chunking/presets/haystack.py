"""Haystack's `DocumentSplitter`, by word."""

import os
from collections.abc import Callable

from conformance.subjects.presets import from_factory
from conformance.subjects.subject import Subject

PACKAGES = ("haystack-ai",)
VARIANTS = ("word",)


def make_split() -> Callable[[str, int, int], object]:
    os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "False"
    from haystack import Document
    from haystack.components.preprocessors import DocumentSplitter

    def split(text: str, size: int, overlap: int) -> object:
        splitter = DocumentSplitter(split_by="word", split_length=size, split_overlap=overlap)
        parts = splitter.run([Document(content=text)])["documents"]
        return [{"text": part.content, "start": part.meta["split_idx_start"]} for part in parts]

    return split


def build(variant: str) -> Subject:
    # It documents `word` as splitting by spaces, so a line break does not end one.
    return from_factory("chunking", {"size_unit": "spaced"}, make_split)
