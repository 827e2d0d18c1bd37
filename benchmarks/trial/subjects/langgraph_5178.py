"""The preset's store, over the async SQLite store with a time to live."""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import aiosqlite
from langgraph.store.sqlite import AsyncSqliteStore

from conformance.suites.memory.adapters import finished
from conformance.suites.memory.adapters.langgraph import Store


async def empty_store(connections: list[Any], index: Any) -> AsyncSqliteStore:
    connections.append(await aiosqlite.connect(":memory:", isolation_level=None))
    store = AsyncSqliteStore(connections[-1], index=index, ttl={"default_ttl": 60, "refresh_on_read": True})
    await store.setup()
    return store


class Blocking:
    def __init__(self, store: AsyncSqliteStore) -> None:
        self.store, self.index_config = store, store.index_config

    def __getattr__(self, name: str) -> Any:
        async def call(*args: Any, **options: Any) -> Any:
            return await getattr(self.store, f"a{name}")(*args, **options)

        return lambda *args, **options: finished(call(*args, **options))


def subject() -> Iterator[Any]:
    connections: list[Any] = []

    def close(keep: int) -> None:
        while len(connections) > keep:
            finished(connections.pop(0).close())

    def open_memory() -> Store:
        close(keep=4)  # each has a thread, and a case may have several stores open
        return Store(lambda index: Blocking(finished(empty_store(connections, index))))

    yield SimpleNamespace(open_memory=open_memory)
    close(keep=0)
