"""DatabaseSessionService returns another user's events when two users have the same session id."""

import asyncio

from google.adk.events import Event
from google.adk.sessions import DatabaseSessionService


async def main():
    service = DatabaseSessionService("sqlite:///:memory:")
    for user in ("north", "south"):
        session = await service.create_session(app_name="shop", user_id=user, session_id="first")
        await service.append_event(session, Event(author=user, invocation_id="i"))
    session = await service.get_session(app_name="shop", user_id="south", session_id="first")
    print("got:", [e.author for e in session.events])
    print("expected:", ["south"])


asyncio.run(main())
