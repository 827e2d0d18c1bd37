"""LangGraph's stores, with a vector index over a hashing embedder. A scope's `/` parts its namespace."""

import sqlite3
from collections.abc import Callable
from typing import Any, NoReturn

from conformance.contracts.values import Unavailable
from conformance.engine.errors import UsageError
from conformance.subjects.presets import from_factory
from conformance.subjects.subject import Subject
from conformance.suites.memory.adapting import embedding_of

PACKAGES = ("langgraph-checkpoint",)
VARIANTS = ("memory", "sqlite")
# The SQLite store imports orjson without declaring it.
VARIANT_PACKAGES = {"sqlite": ("langgraph-checkpoint-sqlite", "orjson")}
# A search is by namespace prefix, so a parent sees its children.
CAPABILITIES = {"scope": "hierarchical", "scratch": True}


def index_for(query_prefix: str) -> dict[str, Any]:
    """With a prefix, a query finds its text only if it is embedded as a query, as with models such as E5."""
    from langchain_core.embeddings import Embeddings

    class TwoSided(Embeddings):  # type: ignore[misc, unused-ignore]
        def embed_documents(self, texts: list[str]) -> list[list[float]]:
            return [embedding_of(text) for text in texts]

        def embed_query(self, text: str) -> list[float]:
            return embedding_of(text.removeprefix(query_prefix))

    # The SQLite store documents "fields", but reads "text_fields".
    return {"dims": 32, "embed": TwoSided(), "fields": ["text"], "text_fields": ["text"]}


def record(item: Any) -> dict[str, Any]:
    return {"id": item.key, "text": item.value["text"], "metadata": item.value}


class Store:
    def __init__(self, store: Any, query_prefix: str = "") -> None:
        self.store, self.query_prefix = store, query_prefix

    def put(self, scope: str, key: str, text: str, options: Any) -> str:
        value = {**options.get("metadata", {}), "text": text}
        self.store.put(tuple(scope.split("/")), key, value, index=options.get("index"))
        return key

    def get(self, scope: str, key: str) -> Any:
        item = self.store.get(tuple(scope.split("/")), key)
        return item and record(item)

    def update(self, scope: str, key: str, text: str, options: Any) -> None:
        if self.get(scope, key):
            self.put(scope, key, text, options)

    def list(self, scope: str) -> Any:
        items = self.store.search(tuple(scope.split("/")), limit=10_000)
        return [record(item) for item in items]

    def search(self, scope: str, query: str) -> Any:
        items = self.store.search(tuple(scope.split("/")), query=self.query_prefix + query)
        return [record(item) for item in items if (item.score or 0) > 0.99]

    def delete(self, scope: str, key: str) -> None:
        self.store.delete(tuple(scope.split("/")), key)

    def clear(self, scope: str) -> None:  # the store has no such call
        for item in self.list(scope):
            self.delete(scope, item["id"])


def in_memory(query_prefix: str = "") -> Callable[[], Store]:
    from langgraph.store.memory import InMemoryStore

    index = index_for(query_prefix)
    return lambda: Store(InMemoryStore(index=index), query_prefix)


def on_sqlite(query_prefix: str = "") -> Callable[[], Store]:
    from langgraph.store.sqlite import SqliteStore

    index = index_for(query_prefix)

    def open_memory() -> Store:
        connection = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        store = SqliteStore(connection, index=index if hasattr(connection, "enable_load_extension") else None)
        store.setup()
        return Store(store, query_prefix)

    return open_memory


class _StoreWithoutSearch(Store):
    def search(self, scope: str, query: str) -> NoReturn:
        raise Unavailable("this Python's sqlite3 cannot load extensions, which the store's vector search needs")


def build(variant: str, *, embedding: str = "plain") -> Subject:
    if embedding not in ("plain", "two-sided"):
        raise UsageError(f'langgraph: embedding is "{embedding}"; use plain or two-sided')
    prefix = "query: " if embedding == "two-sided" else ""
    subject = from_factory("memory", CAPABILITIES, on_sqlite if variant == "sqlite" else in_memory, prefix)
    if variant == "sqlite" and not hasattr(sqlite3.Connection, "enable_load_extension"):
        part: Any = subject.parts["memory"]
        open_memory = part.open_memory
        part.open_memory = lambda: _StoreWithoutSearch(open_memory().store)
    return subject
