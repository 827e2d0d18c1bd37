"""What the adapters share: one store of the library for each collection."""

import inspect
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from conformance.engine.calling import event_loop
from conformance.engine.scratch import random_name


class Stores:
    """`make` returns or yields a store. It is given `dimension`, `collection` and `embedding`, if it names them."""

    # For each job, the library's other calls that do it. The jobs are `write`, `get`, `delete`, `search`, `select`
    # and `delete_where`; `insert` and `overwrite`, for a write of ordinary records with only new or only taken ids;
    # `rewrite`, an overwrite that must take whatever the usual write has taken; and `clear`.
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

    def library_calls(self, collection: str, job: str) -> list[str]:
        return [each for each in self.calls.get(job, ()) if self.offers(collection, each.split()[0])]

    def offers(self, collection: str, method: str) -> bool:
        """A call's name begins with a method, which a release may lack."""
        return hasattr(self.at(collection), method)

    def use_library_call(self, job: str, name: str) -> None:
        self.chosen[job] = name

    def call(self, collection: str, job: str, usual: str, /, *args: Any, **options: Any) -> Any:
        name = (self.chosen.get(job) or usual).split()[0]
        return awaited(getattr(self.at(collection), name)(*args, **options))

    def close(self) -> None:
        self.teardown.close()


class GivenVectors:
    """Gives each text the vector that it was told. Records with the same text take theirs in turn."""

    def __init__(self, dimension: int) -> None:
        self.dimension = dimension
        self.vectors: dict[str, deque[list[float]]] = {}
        self.fails_on: str | None = None

    @contextmanager
    def writing(self, records: list[Any], call: str) -> Iterator[None]:
        vectors: dict[str, deque[list[float]]] = {}
        for record in records:
            vectors.setdefault(record["text"], deque()).append(record["vector"])
        self.vectors.update(vectors)
        self.fails_on = records[-1]["text"] if records and "failing" in call else None
        try:
            yield
        finally:
            self.fails_on = None

    def text_of(self, vector: list[float]) -> str:
        self.vectors[query := f"near {vector}"] = deque([vector])
        return query

    def embed_query(self, text: str) -> list[float]:
        if text == self.fails_on:
            raise RuntimeError("the embedder fails on purpose")
        # A store may embed a text of its own to learn the dimension.
        vectors = self.vectors.get(text) or deque([[1.0] * self.dimension])
        vectors.rotate(-1)
        return vectors[-1]

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [self.embed_query(text) for text in texts]


def columns(records: list[Any], *keys: str) -> list[list[Any]]:
    return [[each[key] for each in records] for key in keys]


def implements(store: Any, method: str, base: str) -> bool:
    """Whether it has the method from another class than `base`, where that only raises."""
    return any(method in vars(kind) for kind in type(store).__mro__ if kind.__name__ != base)


def awaited(result: Any) -> Any:
    return event_loop().run_until_complete(result) if inspect.isawaitable(result) else result
