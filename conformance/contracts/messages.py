"""A chat message in the OpenAI format, which the history and trimming contracts share."""

import json
from typing import Literal, TypeAlias

from conformance.contracts.values import JsonObject, Value

# What a subject is given: `role`, `content`, and perhaps `name`, `tool_calls` and `tool_call_id`.
Message: TypeAlias = JsonObject
Role = Literal["system", "user", "assistant", "tool"]


class Block(Value):
    """One part of a message's content: a text or, if it has a URL, an image."""

    text: str = ""
    url: str = ""

    def plain(self) -> JsonObject:
        if self.url:
            return {"type": "image_url", "image_url": {"url": self.url}}
        return {"type": "text", "text": self.text}


Content: TypeAlias = str | tuple[Block, ...] | None


class ToolCall(Value):
    id: str
    name: str
    # Parsed, so that they stay JSON while a case shrinks. In a reply, text that is no JSON object stays text.
    arguments: JsonObject | str = {}

    def plain(self) -> JsonObject:
        text = self.arguments if isinstance(self.arguments, str) else json.dumps(self.arguments, ensure_ascii=False)
        return {"id": self.id, "type": "function", "function": {"name": self.name, "arguments": text}}


class Said(Value):
    """A message as the kit holds and compares it."""

    role: Role
    content: Content = ""
    name: str = ""
    calls: tuple[ToolCall, ...] = ()
    # The id of the call whose result this is.
    answers: str = ""

    @property
    def text(self) -> str:
        return "".join(block.text for block in self.content) if isinstance(self.content, tuple) else self.content or ""

    def plain(self) -> Message:
        """A new mapping each time, so a subject may keep or edit it."""
        content = [block.plain() for block in self.content] if isinstance(self.content, tuple) else self.content
        more = {"name": self.name, "tool_calls": [call.plain() for call in self.calls], "tool_call_id": self.answers}
        return {"role": self.role, "content": content} | {key: value for key, value in more.items() if value}
