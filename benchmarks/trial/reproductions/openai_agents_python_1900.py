"""Items that were added together share a timestamp, and should still come back in order."""

import asyncio

from agents.extensions.memory.sqlalchemy_session import SQLAlchemySession


async def in_order() -> list[bool]:
    session = SQLAlchemySession.from_url("trip", url="sqlite+aiosqlite:///:memory:", create_tables=True)
    items = [{"role": "user", "content": f"stop {n}"} for n in range(300)]
    await session.add_items(items)
    answers = [await session.get_items() == items, await session.get_items(7) == items[-7:]]
    answers.append(await session.pop_item() == items[-1])
    await session._engine.dispose()
    return answers


print(answers := asyncio.run(in_order()))
assert not all(answers)
