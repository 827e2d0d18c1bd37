"""Takes a user's function as a chunker, whatever its name, if its arguments fit or it makes a library's splitter."""

import inspect
import sys
from types import SimpleNamespace
from typing import Any

from conformance.contracts.values import SubjectDied
from conformance.engine.calling import Raised, call, takes
from conformance.engine.errors import UsageError
from conformance.engine.suite import Adapted
from conformance.suites.chunking import splitters
from conformance.suites.signatures import is_a_node_parser, makes_a_vector_store, takes_a_format, takes_only_a_size

_WRAP = "wrap it in split(text, size, overlap)"
_SPLITTERS = "a LangChain TextSplitter, a LlamaIndex node parser or a Chonkie chunker"
_METHODS = ("create_documents", "get_nodes_from_documents", "chunk")
# The options and the text with which a splitter is asked what it counts.
_SIZE, _OVERLAP, _SAMPLE = 256, 32, "The harbour  office opens at six.\n\nnaïve 日本語 😀"


def adapt(target: Any) -> Adapted | None:
    if inspect.isclass(target):
        raise UsageError(_WRAP)
    if takes_a_format(target) or takes_only_a_size(target) or makes_a_vector_store(target):
        return None
    if is_a_node_parser(target):
        raise UsageError("for a chunker, name a function of size and overlap that makes it")
    method = callable(getattr(target, "split", None)) and not isinstance(target, str | bytes)
    function = target.split if method else target
    if not method and _takes_size_and_overlap(target):
        return _counting(target, _from_factory(target))
    if takes(function, 3) or _lacks_signature(function):
        return _counting(target, Adapted(SimpleNamespace(split=function)))
    if takes(function, 1, size=1, overlap=0):
        part = SimpleNamespace(split=lambda text, size, overlap: function(text, size=size, overlap=overlap))
        return _counting(target, Adapted(part))
    if method or getattr(target, "__name__", None) == "split":
        raise UsageError("split must take three arguments: text, size and overlap")
    if inspect.isfunction(target) and not takes(target, 0):
        raise UsageError(f"it takes {inspect.signature(target)}; for a chunker, {_WRAP}")
    return None


def _counting(target: Any, adapted: Adapted) -> Adapted:
    """With the target's own `count_tokens`, or for a lone function, the one beside it in its module."""
    owner = target
    if not hasattr(target, "count_tokens") and inspect.isfunction(target):
        owner = sys.modules.get(target.__module__)
    if not callable(count := getattr(owner, "count_tokens", None)):
        return adapted
    part = SimpleNamespace(**vars(adapted.part) | {"count_tokens": count})
    return Adapted(part, adapted.capabilities)


def _takes_size_and_overlap(target: Any) -> bool:
    """It is told by its parameters' names, since calling a function that is meant for something else could do harm."""
    names = list(inspect.signature(target).parameters) if takes(target, 2) else []
    return len(names) >= 2 and "overlap" in names[1].lower() and names[0] not in ("text", "format")


def _from_factory(make: Any) -> Adapted:
    try:
        splitter = call(make, _SIZE, _OVERLAP)
        if not any(callable(getattr(splitter, name, None)) for name in _METHODS):
            raise UsageError(
                f"it returned a {type(splitter).__name__}; a function of size and overlap must return {_SPLITTERS}"
            )
        length = call(splitters.length_of, splitter)
        tokens = length is not None and call(length, _SAMPLE) != len(_SAMPLE)
    except (Raised, SubjectDied) as error:
        raise UsageError(f"with size {_SIZE} and overlap {_OVERLAP}, it failed: {error}") from None
    part = SimpleNamespace(split=lambda text, size, overlap: splitters.chunks_of(make(size, overlap), text))
    if tokens:
        part.count_tokens = length
    return Adapted(part, _documented(splitter) | ({"size_unit": "token"} if tokens else {}))


def _documented(splitter: Any) -> dict[str, object]:
    """Where its library promises less than the contract's defaults, or more."""
    kinds = {kind.__name__ for kind in type(splitter).__mro__}
    if type(splitter).__name__ == "RecursiveCharacterTextSplitter":
        return {"packing": "greedy"} if getattr(splitter, "_separators", None) == ["\n\n", "\n", " ", ""] else {}
    if "CharacterTextSplitter" in kinds:
        plain = splitter._separator and not splitter._is_separator_regex
        return {"size": "soft", "separators": [splitter._separator] if plain else []}
    if "BaseChunker" in kinds and not hasattr(splitter, "chunk_overlap"):
        return {"overlap": "none"} | ({"size_unit": "byte"} if "FastChunker" in kinds else {})
    return {}


def _lacks_signature(function: Any) -> bool:
    """Native code need not have one."""
    try:
        inspect.signature(function)
    except (TypeError, ValueError):
        return callable(function)
    return False
