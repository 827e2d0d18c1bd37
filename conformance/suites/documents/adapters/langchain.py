"""LangChain's splitters of Markdown, HTML and JSON."""

import json
from io import StringIO
from typing import Any

from conformance.engine.errors import UsageError
from conformance.suites.recognising import is_a
from conformance.suites.splitter_calls import Call, Splitter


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
    return (splitter := make(size)).split_text(json.loads(text), **_keywords(splitter))


def _keywords(splitter: Any) -> dict[str, object]:
    """The options that it takes with each call, which the preset leaves on it."""
    return getattr(splitter, "call_options", {})


def _levels(splitter: Any) -> dict[str, object]:
    levels, kind = list(heading_keys(splitter)), type(splitter).__name__
    if not levels or levels[-1] != len(levels):
        raise UsageError(f"its {kind} cuts at the heading levels {levels}; give it each level from 1 to its deepest")
    return {"heading_levels": len(levels), "document_size": "none"}


def _json(splitter: Any) -> dict[str, object]:
    """It documents that long strings and lists are not cut, and that it takes a list only to convert it."""
    lists = {"json_lists": "indexed"} if _keywords(splitter).get("convert_lists") else {"json_root": "object"}
    return {"formats": ["json"], **lists}


def html_calls(splitter: Any, size: int) -> dict[str, Call]:
    def send(texts: list[str]) -> list[str]:
        return [part.page_content for text in texts for part in splitter.split_text_from_file(StringIO(text))]

    return {"split_text_from_file": Call(send)}


def json_calls(splitter: Any, size: int) -> dict[str, Call]:
    def send(given: list[Any]) -> object:
        values, metadatas = map(list, zip(*given, strict=True))
        return splitter.create_documents(values, metadatas=metadatas, **_keywords(splitter))

    def read(part: Any) -> dict[str, Any]:
        return {"text": part.page_content, "metadata": part.metadata}

    return {"create_documents": Call(send, read, lambda text, metadata: (json.loads(text), metadata))}


RECOGNISERS = (
    Splitter(is_a("langchain", "MarkdownHeaderTextSplitter"), split_at_headings, _levels),
    Splitter(is_a("langchain", "ExperimentalMarkdownSyntaxTextSplitter"), split_at_headings, _levels),
    Splitter(
        is_a("langchain", "HTMLHeaderTextSplitter"),
        split_at_headings,
        lambda made: {"formats": ["html"], **_levels(made)},
        calls=html_calls,
    ),
    Splitter(is_a("langchain", "RecursiveJsonSplitter"), split_json, _json, calls=json_calls),
)
