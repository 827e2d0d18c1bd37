"""Takes as a chunker a `split` whose options go by keyword, or a function that makes a library's splitter."""

import inspect
from types import SimpleNamespace
from typing import Any

from conformance.contracts.values import SubjectDied
from conformance.engine.calling import Raised, call, takes
from conformance.engine.errors import UsageError
from conformance.engine.excerpts import excerpt
from conformance.engine.suite import Adapted
from conformance.suites.chunking.adapters import (
    chonkie,
    haystack,
    langchain,
    llama_index,
    semantic_text_splitter,
    semchunk,
)
from conformance.suites.recognising import recognise
from conformance.suites.signatures import parameters
from conformance.suites.splitter_calls import Splitter, counts_characters

_LIBRARIES = (langchain, llama_index, haystack, semantic_text_splitter, semchunk, chonkie)
_RECOGNISERS = [each for library in _LIBRARIES for each in library.RECOGNISERS]
_SPLITTERS = "a LangChain TextSplitter, or one of LlamaIndex, Chonkie, Haystack, semchunk or semantic-text-splitter"
# The options with which a splitter is made to see what it is.
_SIZE, _OVERLAP = 256, 32


def is_split(function: Any) -> bool:
    names = parameters(function)
    return any("overlap" in name for name in names[2:]) and "format" not in names[1]


def adapt(target: Any) -> Adapted | None:
    if inspect.isclass(target):
        raise UsageError("wrap it in split(text, size, overlap)")
    if hasattr(target, "get_nodes_from_documents"):
        raise UsageError("for a chunker, name a function of size and overlap that makes it")
    if callable(split := getattr(target, "split", None)):
        if takes(split, 3) or not takes(split, 1, size=1, overlap=0):
            return None
        part = SimpleNamespace(split=lambda text, size, overlap: split(text, size=size, overlap=overlap))
        if hasattr(target, "count_tokens"):
            part.count_tokens = target.count_tokens
        return Adapted(part)
    # It is told by its parameters' names, since calling a function that is meant for something else could do harm.
    names = parameters(target) if takes(target, 2) else []
    if len(names) < 2 or "overlap" not in names[1] or names[0] in ("text", "format"):
        return None
    try:
        return _made_by(target)
    except (Raised, SubjectDied) as error:
        raise UsageError(f"with size {_SIZE} and overlap {_OVERLAP}, it failed: {error}") from None


def _made_by(make: Any) -> Adapted:
    splitter = call(make, _SIZE, _OVERLAP)
    found: Splitter | None = call(recognise, splitter, _RECOGNISERS)
    if not found:
        raise UsageError(
            f"it returned a {type(splitter).__name__}; a function of size and overlap must return {_SPLITTERS}"
        )
    adapted = found.with_calls("split", make, splitter, _SIZE, _OVERLAP)
    if call(counts_characters, length := call(found.length, splitter)):
        return adapted
    part, source = SimpleNamespace(**vars(adapted.part)), adapted.source or ""
    part.count_tokens = length
    source += f"{excerpt(found.length, beside=source)}\n\n"
    source += f"count_tokens = {found.length.__name__}(subject({_SIZE}, {_OVERLAP}))\n"
    return Adapted(part, source, {"size_unit": "token", **adapted.capabilities})
