"""LlamaIndex's Markdown parser and code splitter."""

from collections.abc import Callable
from typing import Any

from conformance.engine.errors import UsageError
from conformance.suites.recognising import is_a
from conformance.suites.splitter_calls import Splitter, llama_index_calls


def split_markdown(make: Any, text: str, format: str, size: int) -> object:
    from llama_index.core import Document

    # A title may hold the parser's own separator, so its paths could not be taken apart. Older releases have no choice.
    separator = "\n" if hasattr(parser := make(size), "header_path_separator") else "/"
    parser = parser.model_copy(update={"header_path_separator": separator})
    nodes = parser.get_nodes_from_documents([Document(text=text)])
    if not parser.include_metadata:
        return [node.text for node in nodes]
    return [{"text": node.text, "headings": node.metadata["header_path"].split(separator)[1:-1]} for node in nodes]


def split_code(make: Any, text: str, format: str, size: int) -> object:
    return make(size).split_text(text)


def _python(splitter: Any) -> dict[str, object]:
    if splitter.language != "python":
        raise UsageError(f"its CodeSplitter reads {splitter.language}; the only code that is generated is python")
    return {"formats": ["python"], "document_size": "hard"}


def _tokens(splitter: Any) -> Callable[[str], int] | None:
    return (lambda text: len(splitter._tokenizer(text))) if getattr(splitter, "count_mode", None) == "token" else None


RECOGNISERS = (
    Splitter(
        is_a("llama_index", "MarkdownNodeParser"),
        split_markdown,
        lambda _: {"document_size": "none"},
        calls=llama_index_calls,
    ),
    Splitter(is_a("llama_index", "CodeSplitter"), split_code, _python, _tokens, calls=llama_index_calls),
)
