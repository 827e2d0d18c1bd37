"""SQLiteMemoryStore matches nothing when a metadata filter's value is a number or a boolean."""

import asyncio
import tempfile

from headroom.memory.adapters.sqlite import SQLiteMemoryStore
from headroom.memory.models import Memory
from headroom.memory.ports import MemoryFilter


async def main(folder):
    store = SQLiteMemoryStore(f"{folder}/m.db")
    metadata = {"kind": "oak", "age": 80, "felled": False}
    await store.save(Memory(content="the tree by the gate", user_id="u1", metadata=metadata))
    for key, value in metadata.items():
        found = await store.query(MemoryFilter(user_id="u1", metadata_filters={key: value}))
        print(key, "got:", len(found), "expected: 1")


with tempfile.TemporaryDirectory() as folder:
    asyncio.run(main(folder))
