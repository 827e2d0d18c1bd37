"""How a contract, which is a `Protocol`, says what its signatures cannot."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

_Method = TypeVar("_Method")


@dataclass(frozen=True)
class Wire:
    """Where stdio departs from a signature. It decorates a method, or goes in a parameter's `Annotated`."""

    name: str = ""
    # The type that is sent, in place of the parameter's or the result's.
    kind: Any = None
    # For a parameter: to that type, and back.
    dump: Callable[[Any], Any] = lambda value: value
    load: Callable[[Any], Any] = lambda value: value
    # For a method that opens a handle: the key of its result that stands for all the optional methods.
    flag: str = ""
    # `module:function`. `serve` calls it with the subject and the arguments, for a reply that may have many forms.
    caller: str = ""

    def __call__(self, method: _Method) -> _Method:
        method.__dict__["wire"] = self
        return method


def optional(method: _Method) -> _Method:
    """A subject may lack this method. A suite finds out with `hasattr`."""
    method.__dict__["optional"] = True
    return method


def methods(contract: type) -> dict[str, Any]:
    members = (member for base in reversed(contract.__mro__) for member in vars(base).items())
    return {name: each for name, each in members if name[0] != "_" and inspect.isfunction(each)}


def required_methods(contract: type) -> tuple[str, ...]:
    return tuple(name for name, method in methods(contract).items() if not hasattr(method, "optional"))
