"""Takes as a chunker a `split` whose options go by keyword, or a function that makes a library's splitter."""

import inspect
import re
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
from conformance.suites.signatures import beside, default_of, parameters
from conformance.suites.splitter_calls import Splitter, counts_characters

_LIBRARIES = (langchain, llama_index, haystack, semantic_text_splitter, semchunk, chonkie)
_RECOGNISERS = [each for library in _LIBRARIES for each in library.RECOGNISERS]
_SPLITTERS = (
    "a LangChain TextSplitter, Haystack's DocumentSplitter, or a splitter of LlamaIndex, Chonkie, semchunk or "
    "semantic-text-splitter"
)
# The options with which a splitter is made to see what it is.
_SIZE, _OVERLAP = 256, 32
_SIZE_NAME = re.compile("size|max|len|limit|width|window|chars|tokens|words", re.IGNORECASE)


def is_split(function: Any) -> bool:
    names = parameters(function)
    return any("overlap" in name for name in names[2:]) and "format" not in names[1]


def _takes_text(function: Any) -> bool:
    """It has an overlap, and its first parameter is no size."""
    names = parameters(function)
    return any("overlap" in name for name in names[1:]) and not _SIZE_NAME.search(names[0]) and "format" not in names[1]


def default_window(chunker: Any) -> tuple[int, int] | None:
    """The defaults in the signature that the user wrote."""
    function = getattr(chunker, "_as_written", chunker.split)
    names = parameters(function)
    # A function that makes a splitter takes no text.
    first = 0 if hasattr(chunker, "_as_written") and not _keywords(function) else 1
    size, overlap = (default_of(function, name) for name in _keywords(function) or [*names, "", "", ""][first:][:2])
    return None if size is None or overlap is None else (size, overlap)


def _keywords(split: Any) -> tuple[str, str] | None:
    """Its names for the size and the overlap, if those cannot be passed as its second and third arguments."""
    try:
        names = list(inspect.signature(split).parameters)[1:]
    except (TypeError, ValueError):
        return None
    overlap = next((name for name in names if "overlap" in name.lower()), "overlap")
    if takes(split, 3) and (overlap not in names or names.index(overlap) == 1):
        return None
    size = next((name for name in names if name != overlap and _SIZE_NAME.search(name)), "size")
    return (size, overlap) if takes(split, 1, **{size: 1, overlap: 0}) else None


def _by_keyword(split: Any, size_name: str, overlap_name: str) -> SimpleNamespace:
    return SimpleNamespace(
        split=lambda text, size, overlap: split(text, **{size_name: size, overlap_name: overlap}), _as_written=split
    )


def _object(target: Any) -> Adapted | None:
    optional = beside(target, "count_tokens", "clean")
    if not (keywords := _keywords(target.split)) and all(hasattr(target, name) for name in optional):
        return None
    part = _by_keyword(target.split, *keywords) if keywords else SimpleNamespace(split=target.split)
    vars(part).update(optional)
    return Adapted(part)


def adapt(target: Any) -> Adapted | None:
    if inspect.isclass(target):
        raise UsageError("wrap it in split(text, size, overlap)")
    if hasattr(target, "get_nodes_from_documents"):
        raise UsageError("for a chunker, name a function of size and overlap that makes it")
    if callable(getattr(target, "split", None)):
        return _object(target)
    if _takes_text(target) and (keywords := _keywords(target)):
        return Adapted(_by_keyword(target, *keywords))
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
            f"it returned a {type(splitter).__name__}; a function of size and overlap must return {_SPLITTERS}. "
            "For another class, write split(text, size, overlap)"
        )
    adapted = found.with_calls("split", make, splitter, _SIZE, _OVERLAP)
    vars(adapted.part)["_as_written"] = make
    if call(counts_characters, length := call(found.length, splitter)):
        return adapted
    part, source = SimpleNamespace(**vars(adapted.part)), adapted.source or ""
    part.count_tokens = length
    source += f"{excerpt(found.length, beside=source)}\n\n"
    source += f"count_tokens = {found.length.__name__}(subject({_SIZE}, {_OVERLAP}))\n"
    return Adapted(part, source, {"size_unit": "token", **adapted.capabilities})
