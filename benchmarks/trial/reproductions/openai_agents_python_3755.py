"""AdvancedSQLiteSession keeps its turn records after clear_session, so numbering and counts go on."""

import asyncio

from agents.extensions.memory import AdvancedSQLiteSession


async def main():
    session = AdvancedSQLiteSession(session_id="chat", create_tables=True)
    await session.add_items([{"role": "user", "content": "ping"}, {"role": "assistant", "content": "pong"}])
    await session.clear_session()
    await session.add_items([{"role": "user", "content": "again"}])
    turns = [t["turn"] for t in await session.get_conversation_turns()]
    counts = [b["message_count"] for b in await session.list_branches()]
    print("got: turns", turns, "message counts", counts)
    print("expected: turns [1] message counts [1]")


asyncio.run(main())
