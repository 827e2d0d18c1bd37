"""LangGraph's stores, with a vector index over a hashing embedder. A scope's `/` parts its namespace."""

import sqlite3
from typing import Any, NoReturn

from conformance.contracts.values import Unavailable
from conformance.subjects.presets import from_source
from conformance.subjects.subject import Subject

PACKAGES = ("langgraph-checkpoint",)
VARIANTS = ("memory", "sqlite")
# The SQLite store imports orjson without declaring it.
VARIANT_PACKAGES = {"sqlite": ("langgraph-checkpoint-sqlite", "orjson")}
# A search is by namespace prefix, so a parent sees its children.
CAPABILITIES = {"scope": "hierarchical", "scratch": True}

_STORES = {
    "memory": """
        from langgraph.store.memory import InMemoryStore

        def new_store():
            return InMemoryStore(index=INDEX)
    """,
    "sqlite": """
        import sqlite3
        from langgraph.store.sqlite import SqliteStore

        def new_store():
            connection = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
            store = SqliteStore(connection, index=INDEX if hasattr(connection, "enable_load_extension") else None)
            store.setup()
            return store
    """,
}
_ADAPTER = """
        import hashlib

        def embed(texts):
            return [[byte - 127.5 for byte in hashlib.sha256(text.encode()).digest()] for text in texts]

        # The SQLite store documents "fields", but reads "text_fields".
        INDEX = {"dims": 32, "embed": embed, "fields": ["text"], "text_fields": ["text"]}

        class open_memory:
            def __init__(self):
                self.store = new_store()

            def put(self, scope, key, text, options):
                value = {**options.get("metadata", {}), "text": text}
                self.store.put(tuple(scope.split("/")), key, value, index=options.get("index"))
                return key

            def get(self, scope, key):
                item = self.store.get(tuple(scope.split("/")), key)
                return item and {"id": item.key, "text": item.value["text"]}

            def update(self, scope, key, text, options):
                if self.get(scope, key):
                    self.put(scope, key, text, options)

            def list(self, scope):
                items = self.store.search(tuple(scope.split("/")), limit=10_000)
                return [{"id": item.key, "text": item.value["text"]} for item in items]

            def search(self, scope, query):
                items = self.store.search(tuple(scope.split("/")), query=query)
                return [{"id": item.key, "text": item.value["text"]} for item in items if (item.score or 0) > 0.99]

            def delete(self, scope, key):
                self.store.delete(tuple(scope.split("/")), key)

            def clear(self, scope):  # the store has no such call
                for item in self.list(scope):
                    self.delete(scope, item["id"])
"""


def build(variant: str) -> Subject:
    subject = from_source("memory", _STORES[variant].rstrip() + "\n" + _ADAPTER, CAPABILITIES)
    if variant == "sqlite" and not hasattr(sqlite3.Connection, "enable_load_extension"):
        module: Any = subject.parts["memory"]
        module.open_memory.search = _no_vector_search
    return subject


def _no_vector_search(*_: object) -> NoReturn:
    raise Unavailable("this Python's sqlite3 cannot load extensions, which the store's vector search needs")
