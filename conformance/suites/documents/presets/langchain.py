"""LangChain's splitters of Markdown, HTML and JSON."""

import json
from collections.abc import Callable

from conformance.subjects.presets import from_factory
from conformance.subjects.subject import Subject

PACKAGES = ("langchain-text-splitters",)
VARIANT_PACKAGES = {"html": ("beautifulsoup4",)}
VARIANTS = {
    "markdown": "MarkdownHeaderTextSplitter",
    "experimental-markdown": "ExperimentalMarkdownSyntaxTextSplitter",
    "html": "HTMLHeaderTextSplitter",
    "json": "RecursiveJsonSplitter",
}


def make_header_split(kind: str, html: bool) -> Callable[[str, str, int], object]:
    import langchain_text_splitters

    marks = [f"h{level}" if html else "#" * level for level in range(1, 7)]
    splitter = getattr(langchain_text_splitters, kind)(headers_to_split_on=[(mark, mark) for mark in marks])

    def split_document(text: str, format: str, size: int) -> object:
        return [
            {"text": part.page_content, "headings": [part.metadata[mark] for mark in marks if mark in part.metadata]}
            for part in splitter.split_text(text)
        ]

    return split_document


def make_json_split() -> Callable[[str, str, int], object]:
    from langchain_text_splitters import RecursiveJsonSplitter

    def split_document(text: str, format: str, size: int) -> object:
        return RecursiveJsonSplitter(max_chunk_size=size).split_text(json.loads(text))

    return split_document


def build(variant: str) -> Subject:
    if variant == "json":
        # It documents a maximum, that long strings and lists are not cut, and that it takes only an object.
        capabilities = {"formats": ["json"], "document_size": "soft", "json_root": "object"}
        return from_factory("documents", capabilities, make_json_split)
    html = variant == "html"
    formats = ["html" if html else "markdown"]
    return from_factory("documents", {"formats": formats}, make_header_split, VARIANTS[variant], html)
