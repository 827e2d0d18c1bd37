"""Google ADK's `BaseSessionService`. A message is an event."""

import json
import time
from typing import Any

from conformance.suites.history.adapters import Adapter, overrides, then
from conformance.suites.recognising import Recogniser, is_a


def to_event(message: Any, timestamp: float) -> Any:
    from google.adk.events import Event
    from google.genai import types

    role, content = message["role"], message["content"]
    if role == "tool":
        result = types.FunctionResponse(id=message["tool_call_id"], name="tool", response={"result": content})
        parts = [types.Part(function_response=result)]
    else:
        blocks: Any = [{"text": content}] if isinstance(content, str) else content or ()
        parts = [
            types.Part(text=block["text"])
            if "text" in block
            else types.Part(file_data=types.FileData(file_uri=block["image_url"]["url"], mime_type="image/png"))
            for block in blocks
        ]
    for call in message.get("tool_calls", ()):
        name, arguments = call["function"]["name"], json.loads(call["function"]["arguments"])
        parts.append(types.Part(function_call=types.FunctionCall(id=call["id"], name=name, args=arguments)))
    said = types.Content(role={"assistant": "model", "tool": "user"}.get(role, role), parts=parts)
    return Event(author=message.get("name", role), invocation_id="turn", content=said, timestamp=timestamp)


def from_event(event: Any) -> Any:
    role, parts = (event.content.role, event.content.parts) if event.content else (None, None)
    message: Any = {"role": "assistant" if role == "model" else role, "content": [], "tool_calls": []}
    for part in parts or ():
        if result := part.function_response:
            message |= {"role": "tool", "tool_call_id": result.id, "content": (result.response or {}).get("result")}
        elif call := part.function_call:
            function = {"name": call.name, "arguments": json.dumps(call.args or {})}
            message["tool_calls"].append({"id": call.id, "function": function})
        elif part.file_data:
            message["content"].append({"type": "image_url", "image_url": {"url": part.file_data.file_uri}})
        else:
            message["content"].append({"type": "text", "text": part.text})
    return message | {"name": None if event.author in ("user", "assistant", "system", "tool") else event.author}


class SessionService(Adapter):
    per_session = False

    def __init__(self, make: Any) -> None:
        super().__init__(make)
        self.named, self.clock = "session_id", 0.0
        batches = overrides(self.at(), "append_events", "BaseSessionService")
        self.calls = {"append": ["append_event"] + ["append_events"] * batches}

    def name_users(self) -> None:
        self.named = "user_id"

    def address(self, session: str) -> dict[str, str]:
        if not session.strip():
            raise ValueError("ADK takes a blank id as a request for a random one")
        return {"app_name": "app", "user_id": "user", "session_id": "chat", self.named: session}

    def tick(self) -> float:
        """The SQL services order events by their times."""
        self.clock = max(time.time(), self.clock + 1e-5)
        return self.clock

    def append(self, session: str, messages: Any) -> Any:
        return self.add(self.at(), self.address(session), messages)

    async def add(self, service: Any, address: dict[str, str], messages: Any) -> None:
        held = await service.get_session(**address) or await service.create_session(**address)
        if self.call("append") == "append_events":
            await service.append_events(held, [to_event(each, self.tick()) for each in messages])
        else:
            for message in messages:
                await service.append_event(held, to_event(message, self.tick()))

    def read(self, session: str, **options: Any) -> Any:
        found = self.at().get_session(**self.address(session), **options)
        return then(found, lambda held: list(map(from_event, held.events)) if held else [])

    def last(self, session: str, n: int) -> Any:
        from google.adk.sessions.base_session_service import GetSessionConfig

        return self.read(session, config=GetSessionConfig(num_recent_events=n))

    def clear(self, session: str) -> Any:
        return self.at().delete_session(**self.address(session))


# A message is a list of parts, and a call's arguments are parsed. Most services trim a session's id, and those on SQL
# refuse a session object that another writer has outdated.
_CAPABILITIES = {"history.form": "equivalent", "history.ids": "trimmed", "history.conflicts": "refused"}
RECOGNISERS = (Recogniser(is_a("google.adk", "BaseSessionService"), SessionService, lambda _: _CAPABILITIES),)
