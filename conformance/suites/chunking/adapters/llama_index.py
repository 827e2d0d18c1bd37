"""LlamaIndex's node parsers. Their room for metadata only makes chunks shorter, or a small size refused."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from conformance.suites.chunking.adapters import Calls, counts_characters
from conformance.suites.recognising import Recogniser, has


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


def calls(parser: Any) -> Calls:
    def nodes(split: Any, texts: list[str], metadata: list[Any]) -> list[dict[str, Any]]:
        from llama_index.core import Document

        # Metadata that a model is shown would take room from the chunks.
        documents = [
            Document(text=text, metadata=each, excluded_embed_metadata_keys=[*each], excluded_llm_metadata_keys=[*each])
            for text, each in zip(texts, metadata, strict=True)
        ]
        return [
            {"text": node.text, "start": node.start_char_idx, "metadata": node.metadata} for node in split(documents)
        ]

    by_text: Calls = {"split_texts": lambda texts, _: [{"text": chunk} for chunk in parser.split_texts(texts)]}
    by_node: Calls = {
        "get_nodes_from_documents": lambda *given: nodes(parser.get_nodes_from_documents, *given),
        "aget_nodes_from_documents": lambda *given: nodes(
            lambda each: asyncio.run(parser.aget_nodes_from_documents(each)), *given
        ),
        "acall": lambda *given: nodes(lambda each: asyncio.run(parser.acall(each)), *given),
    }
    # The nodes of a `TokenTextSplitter` keep room for the format of metadata, even if there is none.
    if hasattr(parser, "backup_separators"):
        return by_text if _splits_by_tokens(parser) else by_node
    return by_text | by_node


def length_of(parser: Any) -> Callable[[str], int] | None:
    tokenizer = getattr(parser, "_tokenizer", None)
    return (lambda text: len(tokenizer(text))) if callable(tokenizer) else None


def _splits_by_tokens(parser: Any) -> bool:
    return has("get_nodes_from_documents", "split_text")(parser) and not counts_characters(length_of(parser))


RECOGNISERS = (
    Recogniser(_splits_by_tokens, split_to_texts, length=length_of),
    Recogniser(has("get_nodes_from_documents"), split_to_nodes, length=length_of),
)
