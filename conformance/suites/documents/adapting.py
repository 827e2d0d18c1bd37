"""Takes as a document splitter a function whose second parameter is a format, or a library's splitter or its maker."""

import inspect
from types import SimpleNamespace
from typing import Any

from conformance.contracts.values import SubjectDied
from conformance.engine.calling import Raised, call, takes
from conformance.engine.errors import UsageError
from conformance.engine.suite import Adapted
from conformance.suites.documents import splitters
from conformance.suites.signatures import takes_a_format, takes_only_a_size

# The libraries' classes, and what each documents.
_SPLITTERS: dict[str, dict[str, object]] = {
    "MarkdownHeaderTextSplitter": {},
    "ExperimentalMarkdownSyntaxTextSplitter": {},
    "HTMLHeaderTextSplitter": {"formats": ["html"]},
    "RecursiveJsonSplitter": {"formats": ["json"], "json_root": "object", "document_size": "soft"},
    "MarkdownNodeParser": {},
    "CodeSplitter": {"formats": ["python"], "document_size": "hard"},
}
# The size with which a splitter is made to see what it is.
_SIZE = 1000


def adapt(target: Any) -> Adapted | None:
    method = hasattr(target, "split_document")
    if not (method or takes_a_format(target) or getattr(target, "__name__", None) == "split_document"):
        return _from_library(target)
    function = target.split_document if method else target
    if (inspect.isfunction(function) or inspect.ismethod(function)) and not takes(function, 3):
        raise UsageError("split_document must take three arguments: text, format and size")
    part = SimpleNamespace(split_document=function)
    if callable(counter := getattr(target, "count_tokens", None)):
        part.count_tokens = counter
    return Adapted(part)


def _from_library(target: Any) -> Adapted | None:
    makes = takes_only_a_size(target)
    try:
        splitter = call(target, _SIZE) if makes else target
    except (Raised, SubjectDied) as error:
        raise UsageError(f"with size {_SIZE}, it failed: {error}") from None
    if not (kind := next((each.__name__ for each in type(splitter).__mro__ if each.__name__ in _SPLITTERS), None)):
        if makes:
            known = ", ".join(_SPLITTERS)
            raise UsageError(f"it returned a {type(splitter).__name__}; a function of size must return one of {known}")
        return None
    # One that is already made cannot be given a case's size.
    capabilities = _SPLITTERS[kind] | _configured(kind, splitter) | ({} if makes else {"document_size": "none"})
    make = target if makes else lambda size: target
    part = SimpleNamespace(split_document=lambda text, format, size: splitters.chunks_of(make(size), text))
    if makes and capabilities.get("size_unit") == "token":
        part.count_tokens = lambda text: len(splitter._tokenizer(text))
    elif not makes:
        capabilities.pop("size_unit", None)
    return Adapted(part, capabilities)


def _configured(kind: str, splitter: Any) -> dict[str, object]:
    if kind == "CodeSplitter":
        if splitter.language != "python":
            raise UsageError(f"its CodeSplitter reads {splitter.language}; the only code that is generated is python")
        return {"size_unit": "token"} if getattr(splitter, "count_mode", None) == "token" else {}
    if kind in ("RecursiveJsonSplitter", "MarkdownNodeParser"):
        return {}
    levels = list(splitters.heading_keys(splitter))
    if not levels or levels[-1] != len(levels):
        raise UsageError(f"its {kind} cuts at the heading levels {levels}; give it each level from 1 to its deepest")
    return {"heading_levels": len(levels)}
