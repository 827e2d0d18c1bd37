"""LangChain's splitters of Markdown, HTML and JSON."""

from collections.abc import Callable

from conformance.engine.options import Space
from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject

PACKAGES = ("langchain-text-splitters",)
OLDEST = {"langchain-text-splitters": "1.2.0"}
VARIANT_PACKAGES = {"html": ("beautifulsoup4",)}
VARIANTS = {
    "markdown": "MarkdownHeaderTextSplitter",
    "experimental-markdown": "ExperimentalMarkdownSyntaxTextSplitter",
    "html": "HTMLHeaderTextSplitter",
    "json": "RecursiveJsonSplitter",
}
_LEVELS: Space = {"levels": [6, 2, 1]}
_MARKDOWN: Space = {**_LEVELS, "strip_headers": [True, False], "return_each_line": [False, True]}
_OPTIONS: dict[str, Space] = {
    "html": {**_LEVELS, "return_each_element": [False, True]},
    "json": {"min_chunk_size": [None, 0, 20], "convert_lists": [False, True], "ensure_ascii": [True, False]},
}


def header_splitters(kind: str) -> Callable[..., object]:
    import langchain_text_splitters

    def make(size: int, levels: int = 6, **options: object) -> object:
        marks = [f"h{level}" if kind.startswith("HTML") else "#" * level for level in range(1, levels + 1)]
        return getattr(langchain_text_splitters, kind)([(mark, mark) for mark in marks], **options)

    return make


def json_splitters(kind: str) -> Callable[..., object]:
    import langchain_text_splitters

    def make(size: int, min_chunk_size: int | None = None, **options: object) -> object:
        splitter = getattr(langchain_text_splitters, kind)(max_chunk_size=size, min_chunk_size=min_chunk_size)
        splitter.call_options = options
        return splitter

    return make


def build(variant: str) -> Subject:
    factory = json_splitters if variant == "json" else header_splitters
    return from_library("documents", {}, factory, VARIANTS[variant], options=_OPTIONS.get(variant, _MARKDOWN))
