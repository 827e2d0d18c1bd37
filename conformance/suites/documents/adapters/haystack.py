"""Haystack's `MarkdownHeaderSplitter`."""

from typing import Any

from conformance.engine.errors import UsageError
from conformance.suites.documents.adapters import SIZE
from conformance.suites.recognising import is_a
from conformance.suites.splitter_calls import Splitter, haystack_calls


def split_markdown(make: Any, text: str, format: str, size: int) -> object:
    from haystack import Document

    chunks = []
    for part in make(size).run([Document(content=text)])["documents"]:
        # Text before the first heading has an empty `header`, and a document that is not split has none.
        own = [part.meta["header"]] if part.meta.get("header") else []
        chunks.append({"text": part.content, "headings": part.meta.get("parent_headers", []) + own})
    return chunks


def _capabilities(splitter: Any) -> dict[str, object]:
    levels = sorted(getattr(splitter, "header_split_levels", None) or range(1, 7))
    if levels[-1] != len(levels):
        raise UsageError(f"it cuts at the heading levels {levels}; give it each level from 1 to its deepest")
    # Its other lengths are in lines, passages or sentences, and a threshold adds a short tail to the chunk before.
    in_words = (splitter.secondary_split, splitter.split_length, splitter.split_threshold) == ("word", SIZE, 0)
    size = {"document_size": "hard", "size_unit": "spaced"} if in_words else {"document_size": "none"}
    return {"heading_levels": len(levels), **size}


RECOGNISERS = (
    Splitter(is_a("haystack", "MarkdownHeaderSplitter"), split_markdown, _capabilities, calls=haystack_calls),
)
