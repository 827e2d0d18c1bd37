"""The tier's own script. It also serves fixtures whose queries it does not hold."""

from dataclasses import replace

from conformance.engine import codec
from conformance.engine.files import shipped
from conformance.tiers.a3s.script import Script
from conformance.tiers.scripted import ModelRequest, Reply


class _Copying(Script):
    def answer(self, request: ModelRequest) -> Reply:
        """A call that the script gives no arguments takes them from the prompt's line of JSON."""
        reply = super().answer(request)
        lines = (line for message in request.messages if message.role == "user" for line in message.text.split("\n"))
        given = next((line for line in lines if line.startswith("{")), "")
        return replace(reply, tool_calls=tuple(replace(c, arguments=c.arguments or given) for c in reply.tool_calls))


def own_script() -> Script:
    return codec.read(shipped("fixtures") / "scripts" / "generation.json", _Copying)
