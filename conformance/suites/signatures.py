"""Telling apart the contracts whose functions take the same number of arguments."""

import inspect
from typing import Any

from conformance.engine.calling import takes

_STORE_PARAMETERS = {"embedding", "embeddings", "dimension", "collection"}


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


def makes_a_vector_store(function: Any) -> bool:
    """It needs nothing but what the vectors suite gives such a function."""
    if not inspect.isfunction(function) or function.__name__ == "open_vectors":
        return False
    parameters = inspect.signature(function).parameters
    needed = {name for name, each in parameters.items() if each.default is each.empty}
    # A digest may call its files a collection.
    telling = _STORE_PARAMETERS - (set() if "store" in function.__name__ else {"collection"})
    return bool(parameters.keys() & telling) and needed <= _STORE_PARAMETERS
