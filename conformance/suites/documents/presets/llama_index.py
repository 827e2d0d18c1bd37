"""LlamaIndex's Markdown parser, and its code splitter on Python."""

from collections.abc import Callable

from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject

PACKAGES = ("llama-index-core",)
VARIANT_PACKAGES = {"code": ("tree-sitter", "tree-sitter-python")}
VARIANTS = ("markdown", "code")


def markdown_parsers() -> Callable[[int], object]:
    from llama_index.core.node_parser import MarkdownNodeParser

    parser = MarkdownNodeParser()
    return lambda size: parser


def code_splitters() -> Callable[[int], object]:
    import tree_sitter
    import tree_sitter_python
    from llama_index.core.node_parser import CodeSplitter

    # Its default parser and tokenizer may be downloaded. It counts characters, so the tokenizer is never called.
    parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_python.language()))
    return lambda size: CodeSplitter("python", max_chars=size, parser=parser, tokenizer=list)


def build(variant: str) -> Subject:
    return from_library("documents", {}, code_splitters if variant == "code" else markdown_parsers)
