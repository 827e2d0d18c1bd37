"""DatabaseSessionService returns the oldest events when asked for the most recent ones."""

import asyncio

from google.adk.events import Event
from google.adk.sessions import DatabaseSessionService
from google.adk.sessions.base_session_service import GetSessionConfig


async def main():
    service = DatabaseSessionService("sqlite:///:memory:")
    key = {"app_name": "shop", "user_id": "north", "session_id": "first"}
    session = await service.create_session(**key)
    for author in "abcde":
        await service.append_event(session, Event(author=author, invocation_id="i"))
    session = await service.get_session(**key, config=GetSessionConfig(num_recent_events=2))
    print("got:", [e.author for e in session.events])
    print("expected:", ["d", "e"])


asyncio.run(main())
