"""What the adapters share: one store of the library for each collection."""

import inspect
import os
import secrets
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, contextmanager
from typing import Any

STANDALONE = True


def scratch_folder() -> "tempfile.TemporaryDirectory[str]":
    """In memory where the run has such a place, since syncing to a disk would be most of a case's time."""
    return tempfile.TemporaryDirectory(dir=os.environ.get("CONFORMANCE_MEMORY_SCRATCH"), ignore_cleanup_errors=True)


def random_name() -> str:
    return f"scratch_{secrets.token_hex(8)}"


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
