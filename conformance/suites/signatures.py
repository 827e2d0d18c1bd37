"""Telling apart the contracts whose functions take the same number of arguments."""

import inspect
from typing import Any

from conformance.engine.calling import takes


def takes_a_format(function: Any) -> bool:
    """A document splitter's second parameter is the format, where a chunker's is the size."""
    names = list(inspect.signature(function).parameters) if takes(function, 3) else []
    return len(names) > 1 and (names[1] == "fmt" or names[1].endswith("format"))


def takes_only_a_size(function: Any) -> bool:
    """It makes a document splitter. That is told by a name, since calling what is meant for another use may harm."""
    if not inspect.isfunction(function) or takes(function, 0) or not takes(function, 1):
        return False
    return next(iter(inspect.signature(function).parameters)).endswith(("size", "max_chars", "max_tokens"))


def is_a_node_parser(target: Any) -> bool:
    """LlamaIndex's can be called with one argument and any keywords, but that argument is a list of nodes."""
    return hasattr(target, "get_nodes_from_documents")
