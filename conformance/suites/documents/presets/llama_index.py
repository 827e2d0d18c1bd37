"""LlamaIndex's Markdown parser, and its code splitter on Python."""

from collections.abc import Callable
from typing import Any

from conformance.engine.options import Space
from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject

PACKAGES = ("llama-index-core",)
OLDEST = {"llama-index-core": "0.14.26"}
VARIANT_PACKAGES = {"code": ("tree-sitter", "tree-sitter-python")}
VARIANTS = ("markdown", "code")
_OPTIONS: Space = {"include_metadata": [True, False], "include_prev_next_rel": [True, False]}


def markdown_parsers() -> Callable[..., object]:
    from llama_index.core.node_parser import MarkdownNodeParser

    return lambda size, **options: MarkdownNodeParser(**options)


def code_splitters() -> Callable[..., object]:
    import tree_sitter
    import tree_sitter_python
    from llama_index.core.node_parser import CodeSplitter

    # Its default parser and tokenizer may be downloaded. Here a token is a word.
    parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_python.language()))

    def make(size: int, **options: Any) -> object:
        limit = {"max_tokens" if options.get("count_mode") == "token" else "max_chars": size}
        return CodeSplitter("python", parser=parser, tokenizer=str.split, **limit, **options)

    return make


def build(variant: str) -> Subject:
    if variant == "code":
        return from_library("documents", {}, code_splitters, options={**_OPTIONS, "count_mode": ["char", "token"]})
    return from_library("documents", {}, markdown_parsers, options=_OPTIONS)
