"""semantic-text-splitter's plain text splitter, counting characters."""

from conformance.subjects.presets import from_source
from conformance.subjects.subject import Subject

PACKAGES = ("semantic-text-splitter",)
VARIANTS = ("text",)

SOURCE = """
from semantic_text_splitter import TextSplitter


def split(text, size, overlap):
    return [dict(text=chunk, start=start) for start, chunk in TextSplitter(size, overlap).chunk_indices(text)]
"""


def build(variant: str) -> Subject:
    # It documents the defaults: the size and the overlap are maxima, and chunks are trimmed.
    return from_source("chunking", SOURCE, {})
