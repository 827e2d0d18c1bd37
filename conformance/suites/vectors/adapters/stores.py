"""What the adapters share: one store of the library for each collection."""

import inspect
from collections.abc import Callable
from contextlib import ExitStack, contextmanager
from typing import Any

from conformance.engine.calling import event_loop
from conformance.engine.scratch import random_name


class Stores:
    """`make` returns or yields a store. It is given `dimension`, `collection` and `embedding`, if it names them."""

    # For a method of the contract, the library's other calls that do the same.
    calls: dict[str, tuple[str, ...]] = {}

    def __init__(self, make: Callable[..., Any], dimension: int) -> None:
        self.make, self.prefix, self.teardown = make, random_name(), ExitStack()
        self.given: dict[str, Any] = {"dimension": dimension}
        self.stores: dict[str, Any] = {}
        self.chosen: dict[str, str] = {}

    def at(self, collection: str) -> Any:
        if collection not in self.stores:
            given = self.given | {"collection": f"{self.prefix}_{collection}"}
            names = inspect.signature(self.make).parameters
            made = self.make(**{name: value for name, value in given.items() if name in names})
            if inspect.isgenerator(made):
                made = self.teardown.enter_context(contextmanager(lambda: made)())
            self.stores[collection] = made
        return self.stores[collection]

    def library_calls(self, collection: str, method: str) -> list[str]:
        """Each name begins with an attribute of the store."""
        return [each for each in self.calls.get(method, ()) if hasattr(self.at(collection), each.split()[0])]

    def use_library_call(self, method: str, name: str) -> None:
        self.chosen[method] = name

    def call(self, collection: str, method: str, usual: str, /, *args: Any, **options: Any) -> Any:
        name = (self.chosen.get(method) or usual).split()[0]
        return awaited(getattr(self.at(collection), name)(*args, **options))

    def close(self) -> None:
        self.teardown.close()


def awaited(result: Any) -> Any:
    return event_loop().run_until_complete(result) if inspect.isawaitable(result) else result
