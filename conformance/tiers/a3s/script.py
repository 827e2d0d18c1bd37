"""What the scripted stand-in says. It sees the request and its script, and neither the fixture nor the subject."""

from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta

from conformance.contracts.values import JsonObject, Value
from conformance.engine import codec
from conformance.tiers.scripted import ModelRequest, Reply, ToolCall

NOT_FOUND = "NOT_FOUND"
Text = Annotated[str, Meta(min_length=1)]


class Move(Value):
    """A tool call, or the final text."""

    tool: str | None = None
    arguments: JsonObject | str = {}
    text: str | None = None
    # The move is made only if the tool results so far hold all of these.
    evidence: tuple[Text, ...] = ()

    def __post_init__(self) -> None:
        if (self.tool is None) == (self.text is None):
            raise ValueError("a move has either a tool or a text")


class Entry(Value):
    # The first entry whose text is in the prompt is played.
    match: Text
    moves: tuple[Move, ...]


class Script(Value):
    schema_version: Literal[1]
    entries: tuple[Entry, ...]

    def entry_for(self, prompt: str) -> Entry | None:
        return next((entry for entry in self.entries if entry.match in prompt), None)

    def answer(self, request: ModelRequest) -> Reply:
        """For `ScriptedModel`."""

        def said(role: str) -> list[str]:
            return [message.text for message in request.messages if message.role == role]

        entry, made = self.entry_for("\n".join(said("user"))), len(said("assistant"))
        if entry is None or made >= len(entry.moves):
            return Reply(NOT_FOUND)
        move = entry.moves[made]
        if not all(any(wanted in result for result in said("tool")) for wanted in move.evidence):
            return Reply(NOT_FOUND)
        calls = () if move.tool is None else (ToolCall(move.tool, move.arguments),)
        return Reply(move.text or "", calls, reasoning=f"Move {made + 1} of the script.")


def load_script(path: Path) -> Script:
    return codec.read(path, Script)
