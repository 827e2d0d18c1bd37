"""Headroom's SQLiteMemoryStore; a scope is a user.

The class has no text search, so search lists the scope. Its calls by id take no user, so the owner is checked here.
"""

import tempfile

from headroom.memory.adapters.sqlite import SQLiteMemoryStore
from headroom.memory.models import Memory
from headroom.memory.ports import MemoryFilter


def item(memory):
    return memory and {"id": memory.id, "text": memory.content, "metadata": memory.metadata}


class Store:
    def __init__(self):
        self.folder = tempfile.TemporaryDirectory()
        self.reopen()

    def reopen(self):
        self.store = SQLiteMemoryStore(f"{self.folder.name}/m.db")

    async def _owned(self, scope, id):
        memory = await self.store.get(id)
        return memory if memory and memory.user_id == scope else None

    async def _query(self, scope, **conditions):
        return [item(m) for m in await self.store.query(MemoryFilter(user_id=scope, **conditions))]

    async def put(self, scope, key, text, options):
        memory = Memory(content=text, user_id=scope, metadata=options.get("metadata") or {})
        await self.store.save(memory)
        return memory.id

    async def get(self, scope, id):
        return item(await self._owned(scope, id))

    async def update(self, scope, id, text, options):
        memory = await self._owned(scope, id)
        if memory is None:
            raise KeyError(id)
        memory.content = text
        memory.metadata = options.get("metadata", memory.metadata)
        await self.store.save(memory)

    async def list(self, scope):
        return await self._query(scope)

    async def list_page(self, scope, limit, offset):
        return await self._query(scope, limit=limit, offset=offset)

    async def list_where(self, scope, where):
        return await self._query(scope, metadata_filters=where)

    async def search(self, scope, query):
        return await self._query(scope)

    async def delete(self, scope, id):
        if await self._owned(scope, id):
            await self.store.delete(id)

    async def clear(self, scope):
        await self.store.clear_scope(scope)


def open_memory():
    return Store()
