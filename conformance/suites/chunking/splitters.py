"""A LangChain splitter, a LlamaIndex node parser or a Chonkie chunker, as the contract's functions.

Bug reports copy these definitions into their scripts, so nothing here may use the kit.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any


def chunks_of(splitter: Any, text: str) -> list[Any]:
    if hasattr(splitter, "create_documents"):
        parts = splitter.create_documents([text])
        return [{"text": part.page_content, "start": part.metadata.get("start_index")} for part in parts]
    if hasattr(splitter, "get_nodes_from_documents"):
        return nodes_of(splitter, text)
    return [{"text": part.text, "start": part.start_index, "end": part.end_index} for part in splitter.chunk(text)]


def nodes_of(parser: Any, text: str) -> list[Any]:
    from llama_index.core import Document

    def nodes() -> list[Any]:
        found = parser.get_nodes_from_documents([Document(text=text)])
        return [{"text": node.text, "start": node.start_char_idx, "end": node.end_char_idx} for node in found]

    if not hasattr(parser, "split_text"):
        return nodes()
    # Nodes have offsets, but may keep room for metadata, which would hide a chunk that is a little over the size.
    texts: list[Any] = parser.split_text(text)
    with suppress(ValueError):
        placed = nodes()
        if [node["text"] for node in placed] == texts:
            return placed
    return texts


def length_of(splitter: Any) -> Callable[[str], int] | None:
    """What the splitter measures its size with, if it tells."""
    tokenizer: Any = getattr(splitter, "_tokenizer", None)
    if hasattr(splitter, "create_documents"):
        if hasattr(splitter, "_allowed_special"):  # it cuts tiktoken's tokens, whatever its length function is
            return lambda text: len(tokenizer.encode(text, allowed_special="all"))
        if hasattr(splitter, "tokens_per_chunk"):
            return lambda text: splitter.count_tokens(text=text)
        return getattr(splitter, "_length_function", None)
    if hasattr(splitter, "get_nodes_from_documents"):
        return (lambda text: len(tokenizer(text))) if callable(tokenizer) else None
    return getattr(getattr(splitter, "tokenizer", None), "count_tokens", None)
