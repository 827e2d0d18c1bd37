"""Telling apart the contracts whose functions take the same number of arguments."""

import inspect
from typing import Any

from conformance.engine.calling import takes


def takes_a_format(function: Any) -> bool:
    """A document splitter's second parameter is the format, where a chunker's is the size."""
    names = list(inspect.signature(function).parameters) if takes(function, 3) else []
    return len(names) > 1 and (names[1] == "fmt" or names[1].endswith("format"))
