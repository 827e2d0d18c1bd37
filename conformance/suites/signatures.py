"""What the names of a function's parameters say about it."""

import inspect
import sys
from typing import Any

from conformance.engine.errors import UsageError

_STORE_PARAMETERS = {"embedding", "embeddings", "dimension", "collection"}


def makes_a_vector_store(function: Any) -> bool:
    """It needs nothing but what the vectors suite gives such a function."""
    if not inspect.isfunction(function) or function.__name__ == "open_vectors":
        return False
    parameters = inspect.signature(function).parameters
    needed = {name for name, each in parameters.items() if each.default is each.empty}
    # A digest may call its files a collection.
    telling = _STORE_PARAMETERS - (set() if "store" in function.__name__ else {"collection"})
    return bool(parameters.keys() & telling) and needed <= _STORE_PARAMETERS


def beside(target: object, *names: str) -> dict[str, object]:
    """Those of the methods that an object has, or that lie beside its class in its module."""
    module = sys.modules.get(type(target).__module__)
    return {name: each for name in names if callable(each := getattr(target, name, getattr(module, name, None)))}


def default_of(function: Any, name: str) -> int | None:
    """That of a parameter in any letter case, if it is a whole number."""
    named = inspect.signature(function).parameters if parameters(function) else {}
    default = next((each.default for key, each in named.items() if key.lower() == name.lower()), None)
    return default if type(default) is int else None


def parameters(function: Any) -> list[str]:
    """Their names, in lower case. Native code may have none."""
    try:
        return [name.lower() for name in inspect.signature(function).parameters]
    except (TypeError, ValueError):
        return []


def refuse_yielding(make: Any, what: str) -> None:
    if any(test(inspect.unwrap(make)) for test in (inspect.isgeneratorfunction, inspect.isasyncgenfunction)):
        raise UsageError(f"each case makes its own {what}, so the function must return it, and not yield it")
