"""A LangChain or LlamaIndex splitter of documents, as the contract's function.

Bug reports copy these definitions into their scripts, so nothing here may use the kit.
"""

import json
from typing import Any


def heading_keys(splitter: Any) -> dict[int, str]:
    """For each level at which a LangChain splitter cuts, the title's key in a chunk's metadata."""
    keys = dict(getattr(splitter, "splittable_headers", None) or splitter.headers_to_split_on)
    return {level: keys[mark] for level in range(1, 7) for mark in ("#" * level, f"h{level}") if mark in keys}


def chunks_of(splitter: Any, text: str) -> list[Any]:
    if hasattr(splitter, "split_json"):
        return list(splitter.split_text(json.loads(text)))
    if hasattr(splitter, "max_chars"):
        return list(splitter.split_text(text))
    if hasattr(splitter, "get_nodes_from_documents"):
        return nodes_of(splitter, text)
    keys = heading_keys(splitter).values()
    return [
        {"text": part.page_content, "headings": [part.metadata[key] for key in keys if key in part.metadata]}
        for part in splitter.split_text(text)
    ]


def nodes_of(parser: Any, text: str) -> list[Any]:
    from llama_index.core import Document

    # A title may hold the parser's own separator, so its paths could not be taken apart. Older releases have no choice.
    separator = "\n" if hasattr(parser, "header_path_separator") else "/"
    nodes = parser.model_copy(update={"header_path_separator": separator}).get_nodes_from_documents(
        [Document(text=text)]
    )
    if not parser.include_metadata:
        return [node.text for node in nodes]
    return [{"text": node.text, "headings": node.metadata["header_path"].split(separator)[1:-1]} for node in nodes]
