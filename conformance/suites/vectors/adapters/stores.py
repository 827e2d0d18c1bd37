"""What the adapters share: one store of the library for each collection."""

import inspect
from collections.abc import Callable
from contextlib import ExitStack, contextmanager
from typing import Any

from conformance.engine.scratch import random_name


class Stores:
    """`make` returns or yields a store. It is given `dimension`, `collection` and `embedding`, if it names them."""

    def __init__(self, make: Callable[..., Any], dimension: int) -> None:
        self.make, self.prefix, self.teardown = make, random_name(), ExitStack()
        self.given: dict[str, Any] = {"dimension": dimension}
        self.stores: dict[str, Any] = {}

    def at(self, collection: str) -> Any:
        if collection not in self.stores:
            given = self.given | {"collection": f"{self.prefix}_{collection}"}
            names = inspect.signature(self.make).parameters
            made = self.make(**{name: value for name, value in given.items() if name in names})
            if inspect.isgenerator(made):
                made = self.teardown.enter_context(contextmanager(lambda: made)())
            self.stores[collection] = made
        return self.stores[collection]

    def close(self) -> None:
        self.teardown.close()
