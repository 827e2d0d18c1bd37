"""LangChain's splitters of Markdown, HTML and JSON."""

from collections.abc import Callable

from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject

PACKAGES = ("langchain-text-splitters",)
VARIANT_PACKAGES = {"html": ("beautifulsoup4",)}
VARIANTS = {
    "markdown": "MarkdownHeaderTextSplitter",
    "experimental-markdown": "ExperimentalMarkdownSyntaxTextSplitter",
    "html": "HTMLHeaderTextSplitter",
    "json": "RecursiveJsonSplitter",
}


def header_splitters(kind: str) -> Callable[[int], object]:
    import langchain_text_splitters

    marks = [f"h{level}" if kind.startswith("HTML") else "#" * level for level in range(1, 7)]
    splitter = getattr(langchain_text_splitters, kind)(headers_to_split_on=[(mark, mark) for mark in marks])
    return lambda size: splitter


def json_splitters(kind: str) -> Callable[[int], object]:
    import langchain_text_splitters

    return lambda size: getattr(langchain_text_splitters, kind)(max_chunk_size=size)


def build(variant: str) -> Subject:
    return from_library("documents", {}, json_splitters if variant == "json" else header_splitters, VARIANTS[variant])
