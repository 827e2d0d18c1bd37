"""InMemoryMemoryService does not find a Latin word inside text written without spaces."""

import asyncio

from google.adk.events import Event
from google.adk.memory import InMemoryMemoryService
from google.adk.sessions import Session
from google.genai.types import Content, Part


async def main():
    service = InMemoryMemoryService()
    event = Event(author="user", content=Content(parts=[Part(text="我每天用Linux写日记")]))
    await service.add_session_to_memory(Session(id="s", app_name="a", user_id="u", events=[event]))
    for query in ("日记", "Linux"):
        found = await service.search_memory(app_name="a", user_id="u", query=query)
        print(query, "got:", len(found.memories), "expected: 1")


asyncio.run(main())
