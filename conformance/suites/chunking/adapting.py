"""Takes a user's function as a chunker, whatever its name, if its arguments fit."""

import inspect
from types import SimpleNamespace
from typing import Any

from conformance.engine.calling import takes
from conformance.engine.errors import UsageError
from conformance.engine.suite import Adapted
from conformance.suites.signatures import takes_a_format

_WRAP = "wrap it in split(text, size, overlap)"


def adapt(target: Any) -> Adapted | None:
    if inspect.isclass(target):
        raise UsageError(_WRAP)
    if takes_a_format(target):
        return None
    method = callable(getattr(target, "split", None)) and not isinstance(target, str | bytes)
    function, code = (target.split, "subject.split") if method else (target, "subject")
    if takes(function, 3) or _lacks_signature(function):
        return Adapted(SimpleNamespace(split=function), f"split = {code}\n")
    if takes(function, 1, size=1, overlap=0):
        return Adapted(
            SimpleNamespace(split=lambda text, size, overlap: function(text, size=size, overlap=overlap)),
            f"split = lambda text, size, overlap: {code}(text, size=size, overlap=overlap)\n",
        )
    if method or getattr(target, "__name__", None) == "split":
        raise UsageError("split must take three arguments: text, size and overlap")
    if inspect.isfunction(target) and not takes(target, 0):
        raise UsageError(f"it takes {inspect.signature(target)}; for a chunker, {_WRAP}")
    return None


def _lacks_signature(function: Any) -> bool:
    """Native code need not have one."""
    try:
        inspect.signature(function)
    except (TypeError, ValueError):
        return callable(function)
    return False
