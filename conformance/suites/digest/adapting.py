"""Takes a user's function of one argument as a digest, whatever its name."""

import inspect
from types import SimpleNamespace
from typing import Any

from conformance.engine.calling import takes
from conformance.engine.suite import Adapted


def adapt(target: Any) -> Adapted | None:
    if hasattr(target, "digest") or not takes(target, 1) or takes(target, 0):
        return None
    first = next(iter(inspect.signature(target).parameters.values()))
    if first.name == "text" or first.annotation in (str, "str"):  # a chunker with other arguments than ours
        return None
    return Adapted(SimpleNamespace(digest=target), "digest = subject\n")
