"""LangGraph's stores, in memory and on SQLite."""

import sqlite3
from collections.abc import Callable
from typing import Any

from conformance.engine.errors import UsageError
from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject

PACKAGES = ("langgraph-checkpoint",)
VARIANTS = ("memory", "sqlite")
OLDEST = {"langgraph-checkpoint": "4.4.2", "langgraph-checkpoint-sqlite": "3.0.3"}
# The SQLite store imports orjson without declaring it.
VARIANT_PACKAGES = {"sqlite": ("langgraph-checkpoint-sqlite", "orjson")}


def in_memory(query_prefix: str) -> Callable[..., object]:
    from langgraph.store.memory import InMemoryStore

    def make(index: Any) -> object:
        return InMemoryStore(index=index)

    vars(make)["query_prefix"] = query_prefix
    return make


def on_sqlite(query_prefix: str) -> Callable[..., object]:
    from langgraph.store.sqlite import SqliteStore

    def make(index: Any) -> object:
        connection = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        store = SqliteStore(connection, index=index if hasattr(connection, "enable_load_extension") else None)
        store.setup()
        return store

    vars(make)["query_prefix"] = query_prefix
    return make


def build(variant: str, *, embedding: str = "plain") -> Subject:
    if embedding not in ("plain", "two-sided"):
        raise UsageError(f'langgraph: embedding is "{embedding}"; use plain or two-sided')
    prefix = "query: " if embedding == "two-sided" else ""
    return from_library("memory", {"scratch": True}, on_sqlite if variant == "sqlite" else in_memory, prefix)
