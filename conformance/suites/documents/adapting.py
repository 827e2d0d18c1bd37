"""Takes as a document splitter a library's splitter, or a function of the size that makes one."""

import inspect
from types import SimpleNamespace
from typing import Any

from conformance.contracts.values import SubjectDied
from conformance.engine.calling import Raised, call, takes
from conformance.engine.errors import UsageError
from conformance.engine.suite import Adapted
from conformance.suites.documents.adapters import SIZE, docling, haystack, langchain, llama_index
from conformance.suites.recognising import recognise
from conformance.suites.signatures import beside, default_of, parameters
from conformance.suites.splitter_calls import Splitter

_RECOGNISERS = (*langchain.RECOGNISERS, *llama_index.RECOGNISERS, *haystack.RECOGNISERS, *docling.RECOGNISERS)
_SPLITTERS = "one of the classes that have a preset. For another class, write split_document(text, format, size)"


def is_split_document(function: Any) -> bool:
    return any(name == "fmt" or name.endswith("format") for name in parameters(function)[1:2])


def default_size(splitter: Any) -> int | None:
    """The default in the signature that the user wrote."""
    names = parameters(splitter.split_document)
    return default_of(splitter.split_document, names[2]) if names[2:] else None


def adapt(target: Any) -> Adapted | None:
    if hasattr(target, "split_document"):
        counter = {} if hasattr(target, "count_tokens") else beside(target, "count_tokens")
        return Adapted(SimpleNamespace(split_document=target.split_document, **counter)) if counter else None
    # It is told by a name, since calling a function that is meant for something else could do harm.
    of_one = inspect.isfunction(target) and takes(target, 1) and not takes(target, 0)
    makes = of_one and parameters(target)[0].endswith(("size", "max_chars", "max_tokens"))
    try:
        splitter = call(target, SIZE) if makes else target
    except (Raised, SubjectDied) as error:
        raise UsageError(f"with size {SIZE}, it failed: {error}") from None
    found: Splitter | None = call(recognise, splitter, _RECOGNISERS)
    if not found:
        if makes:
            raise UsageError(f"it returned a {type(splitter).__name__}; a function of size must return {_SPLITTERS}")
        return None
    make = target if makes else lambda size: target
    adapted = found.with_calls("split_document", make, splitter, SIZE)
    part = SimpleNamespace(**vars(adapted.part))
    if not makes:  # it cannot be given a case's size
        return Adapted(part, None, {**adapted.capabilities, "document_size": "none"})
    if length := found.length(splitter):
        part.count_tokens = length
        return Adapted(part, None, {**adapted.capabilities, "size_unit": "token"})
    return adapted
