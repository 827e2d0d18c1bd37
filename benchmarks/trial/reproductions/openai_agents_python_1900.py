"""Items that were added together share a timestamp, and should still come back in order. SQLite keeps it by luck."""

import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory

from agents.extensions.memory.sqlalchemy_session import SQLAlchemySession

from conformance.suites.vectors.adapters.servers import postgres_server  # only starts the server


async def in_order(url: str) -> list[bool]:
    session = SQLAlchemySession.from_url("trip", url=url, create_tables=True)
    items = [{"role": "user", "content": f"stop {n}"} for n in range(300)]
    await session.add_items(items)
    answers = [await session.get_items() == items, await session.get_items(7) == items[-7:]]
    answers.append(await session.pop_item() == items[-1])
    await session._engine.dispose()
    return answers


with TemporaryDirectory() as folder, postgres_server(Path(folder)) as (url, _):
    print(answers := asyncio.run(in_order(url.replace("postgresql:", "postgresql+asyncpg:"))))
assert not all(answers)
