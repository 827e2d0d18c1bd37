"""LlamaIndex's node parsers. Their room for metadata only makes chunks shorter, or a small size refused."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from conformance.suites.recognising import has
from conformance.suites.splitter_calls import Call, Splitter, counts_characters, llama_index_calls


def split_to_nodes(make: Any, text: str, size: int, overlap: int) -> list[Any]:
    from llama_index.core import Document

    nodes = make(size, overlap).get_nodes_from_documents([Document(text=text)])
    return [{"text": node.text, "start": node.start_char_idx, "end": node.end_char_idx} for node in nodes]


def split_to_texts(make: Any, text: str, size: int, overlap: int) -> object:
    """The nodes' room for metadata would hide a chunk that is a token over the size. They serve for offsets only."""
    texts = make(size, overlap).split_text(text)
    with suppress(ValueError):
        nodes = split_to_nodes(make, text, size, overlap)
        if [node["text"] for node in nodes] == texts:
            return nodes
    return texts


def calls(parser: Any, *sizes: int) -> dict[str, Call]:
    every = llama_index_calls(parser)
    if not hasattr(parser, "backup_separators"):
        return every
    # The nodes of a `TokenTextSplitter` keep room for the format of metadata, even if there is none.
    by_text = {"split_texts": every.pop("split_texts")}
    return every if counts_characters(length_of(parser)) else by_text


def length_of(parser: Any) -> Callable[[str], int] | None:
    tokenizer = getattr(parser, "_tokenizer", None)
    return (lambda text: len(tokenizer(text))) if callable(tokenizer) else None


def _splits_by_tokens(parser: Any) -> bool:
    return has("get_nodes_from_documents", "split_text")(parser) and not counts_characters(length_of(parser))


RECOGNISERS = (
    Splitter(_splits_by_tokens, split_to_texts, length=length_of, calls=calls),
    Splitter(has("get_nodes_from_documents"), split_to_nodes, length=length_of, calls=calls),
)
