"""Takes a user's function as a document splitter, whatever its name, if its second parameter is a format."""

import inspect
from types import SimpleNamespace
from typing import Any

from conformance.engine.calling import takes
from conformance.engine.errors import UsageError
from conformance.engine.suite import Adapted
from conformance.suites.signatures import takes_a_format


def adapt(target: Any) -> Adapted | None:
    method = hasattr(target, "split_document")
    if not (method or takes_a_format(target) or getattr(target, "__name__", None) == "split_document"):
        return None
    function, code = (target.split_document, "subject.split_document") if method else (target, "subject")
    if (inspect.isfunction(function) or inspect.ismethod(function)) and not takes(function, 3):
        raise UsageError("split_document must take three arguments: text, format and size")
    part, source = SimpleNamespace(split_document=function), f"split_document = {code}\n"
    if callable(counter := getattr(target, "count_tokens", None)):
        part.count_tokens, source = counter, f"{source}count_tokens = subject.count_tokens\n"
    return Adapted(part, source)
