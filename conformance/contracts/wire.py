"""How a contract, which is a `Protocol`, says what its signatures cannot."""

import inspect
from typing import Any, TypeVar

_Method = TypeVar("_Method")


def optional(method: _Method) -> _Method:
    """A subject may lack this method. A suite finds out with `hasattr`."""
    method.__dict__["optional"] = True
    return method


def methods(contract: type) -> dict[str, Any]:
    """The public methods, inherited ones first."""
    members = (member for base in reversed(contract.__mro__) for member in vars(base).items())
    return {name: each for name, each in members if name[0] != "_" and inspect.isfunction(each)}


def required_methods(contract: type) -> tuple[str, ...]:
    return tuple(name for name, method in methods(contract).items() if not hasattr(method, "optional"))
