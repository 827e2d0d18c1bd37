"""LangGraph's stores, in memory and on SQLite."""

import sqlite3
from collections.abc import Callable
from typing import Any

from conformance.engine.options import Space
from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject

PACKAGES = ("langgraph-checkpoint",)
VARIANTS = ("memory", "sqlite")
OLDEST = {"langgraph-checkpoint": "4.4.2", "langgraph-checkpoint-sqlite": "3.0.3"}
# The SQLite store imports orjson without declaring it.
VARIANT_PACKAGES = {"sqlite": ("langgraph-checkpoint-sqlite", "orjson")}
# An item has a vector for each of the fields that it has. `remark` is in the metadata of some.
_OPTIONS: Space = {"fields": [["text"], ["remark", "text"]], "embedding": ["plain", "two-sided"]}
_EXPIRY: Space = {"ttl": [None, {"default_ttl": 600, "refresh_on_read": True}]}


def configured(index: Any, fields: Any, embedding: str) -> Any:
    if embedding not in ("plain", "two-sided"):
        raise ValueError(f'embedding is "{embedding}"; use plain or two-sided')
    if not index:
        return None
    index["embed"].query_prefix = "query: " if embedding == "two-sided" else ""
    return index | {"fields": list(fields), "text_fields": list(fields)}


def in_memory() -> Callable[..., object]:
    from langgraph.store.memory import InMemoryStore

    def make(index: Any, fields: Any = ("text",), embedding: str = "plain") -> object:
        return InMemoryStore(index=configured(index, fields, embedding))

    return make


def on_sqlite() -> Callable[..., object]:
    from langgraph.store.sqlite import SqliteStore

    def make(index: Any, fields: Any = ("text",), embedding: str = "plain", ttl: Any = None) -> object:
        connection = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        index = configured(index, fields, embedding)
        store = SqliteStore(connection, index=index if hasattr(connection, "enable_load_extension") else None, ttl=ttl)
        store.setup()
        return store

    return make


def build(variant: str) -> Subject:
    factory, options = (on_sqlite, {**_OPTIONS, **_EXPIRY}) if variant == "sqlite" else (in_memory, _OPTIONS)
    return from_library("memory", {"scratch": True}, factory, options=options)
