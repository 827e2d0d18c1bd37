"""Haystack's `DocumentSplitter`, by word."""

from conformance.subjects.presets import from_source
from conformance.subjects.subject import Subject

PACKAGES = ("haystack-ai",)
VARIANTS = ("word",)

SOURCE = """
import os

os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "False"

from haystack import Document
from haystack.components.preprocessors import DocumentSplitter


def split(text, size, overlap):
    splitter = DocumentSplitter(split_by="word", split_length=size, split_overlap=overlap)
    parts = splitter.run([Document(content=text)])["documents"]
    return [dict(text=part.content, start=part.meta["split_idx_start"]) for part in parts]
"""


def build(variant: str) -> Subject:
    # It documents `word` as splitting by spaces, so a line break does not end one.
    return from_source("chunking", SOURCE, {"size_unit": "spaced"})
