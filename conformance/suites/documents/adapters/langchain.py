"""LangChain's splitters of Markdown, HTML and JSON."""

import json
from typing import Any

from conformance.engine.errors import UsageError
from conformance.suites.recognising import Recogniser, is_a

# It documents a maximum, that long strings and lists are not cut, and that it takes only an object.
_JSON = {"formats": ["json"], "json_root": "object"}


def heading_keys(splitter: Any) -> dict[int, str]:
    """For each level at which it cuts, the title's key in a chunk's metadata."""
    keys = dict(getattr(splitter, "splittable_headers", None) or splitter.headers_to_split_on)
    return {level: keys[mark] for level in range(1, 7) for mark in ("#" * level, f"h{level}") if mark in keys}


def split_at_headings(make: Any, text: str, format: str, size: int) -> object:
    keys = heading_keys(splitter := make(size)).values()
    return [
        {"text": part.page_content, "headings": [part.metadata[key] for key in keys if key in part.metadata]}
        for part in splitter.split_text(text)
    ]


def split_json(make: Any, text: str, format: str, size: int) -> object:
    return make(size).split_text(json.loads(text))


def _levels(splitter: Any) -> dict[str, object]:
    levels, kind = list(heading_keys(splitter)), type(splitter).__name__
    if not levels or levels[-1] != len(levels):
        raise UsageError(f"its {kind} cuts at the heading levels {levels}; give it each level from 1 to its deepest")
    return {"heading_levels": len(levels), "document_size": "none"}


RECOGNISERS = (
    Recogniser(is_a("langchain", "MarkdownHeaderTextSplitter"), split_at_headings, _levels),
    Recogniser(is_a("langchain", "ExperimentalMarkdownSyntaxTextSplitter"), split_at_headings, _levels),
    Recogniser(
        is_a("langchain", "HTMLHeaderTextSplitter"),
        split_at_headings,
        lambda made: {"formats": ["html"], **_levels(made)},
    ),
    Recogniser(is_a("langchain", "RecursiveJsonSplitter"), split_json, lambda _: _JSON),
)
