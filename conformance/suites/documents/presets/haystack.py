"""Haystack's `MarkdownHeaderSplitter`, without a secondary split."""

import logging
import os
from collections.abc import Callable

from conformance.subjects.presets import from_factory
from conformance.subjects.subject import Subject

PACKAGES = ("haystack-ai",)
VARIANTS = ("markdown",)


def make_split() -> Callable[[str, str, int], object]:
    os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "False"
    from haystack import Document
    from haystack.components.preprocessors import MarkdownHeaderSplitter

    logging.getLogger("haystack").setLevel(logging.ERROR)
    splitter = MarkdownHeaderSplitter()

    def split_document(text: str, format: str, size: int) -> object:
        chunks = []
        for part in splitter.run([Document(content=text)])["documents"]:
            # Text before the first heading has an empty `header`, and a document that is not split has none.
            own = [part.meta["header"]] if part.meta.get("header") else []
            chunks.append({"text": part.content, "headings": part.meta.get("parent_headers", []) + own})
        return chunks

    return split_document


def build(variant: str) -> Subject:
    return from_factory("documents", {}, make_split)
