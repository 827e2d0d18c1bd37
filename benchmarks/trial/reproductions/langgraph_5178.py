"""A search should give the items, and refresh their time to live."""

import asyncio
import sqlite3

from langgraph.store.sqlite import AsyncSqliteStore


async def search() -> None:
    async with AsyncSqliteStore.from_conn_string(":memory:", ttl={"refresh_on_read": True, "default_ttl": 60}) as store:
        await store.setup()
        for drink in ("tea", "coffee"):
            await store.aput(("drinks",), drink, {"text": drink})
        await store.asearch(("drinks",))


try:
    asyncio.run(search())
except sqlite3.Error as error:
    print(repr(error))
else:
    raise SystemExit("no fault")
