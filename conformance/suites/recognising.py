"""One recogniser for each library's class. A preset and a user's object of that class go through it alike.

A suite keeps them in its `adapters` package, a file for each library. Scripts copy the adapters' source.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from types import SimpleNamespace
from typing import Any

from conformance.contracts.values import Value
from conformance.engine import dictionary
from conformance.engine.excerpts import excerpt
from conformance.engine.suite import Adapted


class Recogniser(Value):
    matches: Callable[[Any], bool]
    # The contract's method, with one more parameter in front: the function that makes the library's object.
    adapter: Callable[..., Any]
    # What the library documents of the object, as it is configured. A `UsageError` says why it cannot be tested.
    capabilities: Callable[[Any], Mapping[str, object]] = lambda made: {}
    # The function with which the object measures a text, or None if it does not tell.
    length: Callable[[Any], Callable[[str], int] | None] = lambda made: None

    def adapted(self, method: str, make: Callable[..., Any], made: object) -> Adapted:
        dictionary.note_class(type(made))
        binding = f"{method} = functools.partial({self.adapter.__name__}, subject)\n"
        source = f"import functools\n{excerpt(self.adapter)}\n\n{binding}"
        return Adapted(SimpleNamespace(**{method: partial(self.adapter, make)}), source, self.capabilities(made))


def recognise(made: object, recognisers: Iterable[Recogniser]) -> Recogniser | None:
    """The first that matches, so list a subclass before its base."""
    return next((each for each in recognisers if each.matches(made)), None)


def is_a(package: str, *classes: str) -> Callable[[Any], bool]:
    """By name, so that nothing is imported. `package` is how the module's name starts."""
    return lambda made: any(
        each.__name__ in classes and each.__module__.startswith(package) for each in type(made).__mro__
    )


def is_exactly(package: str, name: str) -> Callable[[Any], bool]:
    """For an adapter that makes the object again, since a subclass may be constructed otherwise."""
    return lambda made: type(made).__name__ == name and type(made).__module__.startswith(package)


def has(*methods: str) -> Callable[[Any], bool]:
    """For a library whose interface is a protocol, or has had several base classes."""
    return lambda made: all(callable(getattr(made, name, None)) for name in methods)
