"""LlamaIndex's Markdown parser, and its code splitter on Python."""

from collections.abc import Callable

from conformance.subjects.presets import from_factory
from conformance.subjects.subject import Subject

PACKAGES = ("llama-index-core",)
VARIANT_PACKAGES = {"code": ("tree-sitter", "tree-sitter-python")}
VARIANTS = ("markdown", "code")


def make_markdown_split() -> Callable[[str, str, int], object]:
    from llama_index.core import Document
    from llama_index.core.node_parser import MarkdownNodeParser

    # A title may hold the default separator, a slash.
    parser = MarkdownNodeParser(header_path_separator="\n")

    def split_document(text: str, format: str, size: int) -> object:
        nodes = parser.get_nodes_from_documents([Document(text=text)])
        return [{"text": node.text, "headings": node.metadata["header_path"].split("\n")[1:-1]} for node in nodes]

    return split_document


def make_code_split() -> Callable[[str, str, int], object]:
    import tree_sitter
    import tree_sitter_python
    from llama_index.core.node_parser import CodeSplitter

    # Its default parser and tokenizer may be downloaded. It counts characters, so the tokenizer is never called.
    parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_python.language()))

    def split_document(text: str, format: str, size: int) -> object:
        return CodeSplitter("python", max_chars=size, parser=parser, tokenizer=list).split_text(text)

    return split_document


def build(variant: str) -> Subject:
    if variant == "code":
        return from_factory("documents", {"formats": ["python"], "document_size": "hard"}, make_code_split)
    return from_factory("documents", {}, make_markdown_split)
