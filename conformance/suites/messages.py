"""Drawing chat messages, and reading those that a subject gives back."""

import json
from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy

from hypothesis import strategies as st

from conformance.contracts.messages import Block, Content, Role, Said, ToolCall
from conformance.contracts.values import Foreign, JsonObject, MalformedReply
from conformance.drawing import one_in, pick
from conformance.drawing.hard import Palette, count
from conformance.engine.calling import expect
from conformance.engine.display import show

_TEXTS = ("ok", "Yes", "What is the weather in Paris?", "It is 18 degrees.\nTake a coat.", " padded ", "Thanks!\n")
_JSON_LIKE = ('{"ok": true}', '[{"type": "text", "text": "a"}]', '"quoted"', "42", '{"role": "system"}')
_WORDS = ("the", "order", "was", "not", "sent", "in", "2024,", "so", "we", "asked", "again.\n")
_TOOLS = ("search", "get_weather", "run-sql")
_NAMES = ("ada", "agent_2")
_VALUES: tuple[object, ...] = (1, None, True, 2**53 + 1, 0.5, [], [1, "a", None], {}, {"a": {"b": [0, False]}})
# One white pixel. Nothing has to be fetched to read it.
IMAGE = (
    "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR42mP4DwABAQEAHLCMmQAAAABJRU5ErkJggg=="
)


class Speaker:
    """Draws the messages of one case. Its calls have ids of their own."""

    def __init__(self, draw: st.DrawFn, field: str, *, longest: int = 400, images: bool = True) -> None:
        """`field` is the catalogue's entry for the texts. `longest` counts words."""
        self.draw, self.field, self.longest, self.images = draw, field, longest, images
        self.palette = Palette(draw, 3)
        # Most cases have neither, so that a subject which refuses them is still tried on the rest.
        self.blocks, self.names = draw(one_in(5)), draw(one_in(6))
        self.calls = 0

    def text(self) -> str:
        """Few usual ones, so that equal messages meet."""
        kind = pick(self.draw, range(12))
        if kind == 11:
            first = pick(self.draw, range(len(_WORDS)))
            return " ".join(_WORDS[(first + at) % len(_WORDS)] for at in range(count(self.draw, self.longest)))
        return self.palette.value(self.field, pick(self.draw, _JSON_LIKE if kind == 10 else _TEXTS))

    def content(self, role: Role) -> Content:
        if not (self.blocks and self.draw(one_in(2))):
            return self.text()
        texts = tuple(Block(self.text()) for _ in range(pick(self.draw, (1, 2, 3))))
        return (*texts, Block(url=IMAGE)) if role == "user" and self.images and self.draw(one_in(3)) else texts

    def arguments(self) -> JsonObject:
        keys = ("query", "limit", "where")[: pick(self.draw, (0, 1, 1, 2, 3))]
        return {key: self.text() if key == "query" else pick(self.draw, _VALUES) for key in keys}

    def call(self) -> ToolCall:
        self.calls += 1
        return ToolCall(f"call_{self.calls}", pick(self.draw, _TOOLS), self.arguments())

    def says(self, role: Role) -> Said:
        """A message that neither makes nor answers a call."""
        return Said(role, self.content(role), pick(self.draw, ("", *_NAMES)) if self.names else "")

    def calling(self) -> Said:
        """An assistant's message with one call or parallel ones, and with a text, an empty one or none."""
        content = pick(self.draw, (None, "", None)) if not self.draw(one_in(3)) else self.content("assistant")
        return Said("assistant", content, calls=tuple(self.call() for _ in range(pick(self.draw, (1, 1, 1, 2, 2, 3)))))

    def result(self, call: ToolCall) -> Said:
        return Said("tool", "" if self.draw(one_in(10)) else self.content("tool"), answers=call.id)


class _Url(Foreign):
    url: str


class _Block(Foreign):
    text: str = ""
    image_url: _Url | str = ""


class _Function(Foreign):
    name: str
    arguments: JsonObject | str = {}


class _Call(Foreign):
    id: str
    function: _Function


class _Message(Foreign):
    role: Role
    content: str | list[_Block] | None = None
    name: str | None = None
    tool_calls: list[_Call] | None = None
    tool_call_id: str | None = None


def read_message(reply: object, method: str) -> Said:
    """A mapping, or an object with such attributes. Further keys are ignored, and a null one counts as absent."""
    if not (isinstance(reply, Mapping) or hasattr(reply, "role")):
        raise MalformedReply(f"{method} returned the item {show(reply, 80)}; a message is a mapping with a `role`")
    read = expect(reply, _Message, method)
    content = tuple(map(_block, read.content)) if isinstance(read.content, list) else read.content
    calls = (ToolCall(each.id, each.function.name, _parsed(each.function.arguments)) for each in read.tool_calls or ())
    return Said(read.role, content, read.name or "", tuple(calls), read.tool_call_id or "")


def _block(block: _Block) -> Block:
    return Block(block.text, block.image_url if isinstance(block.image_url, str) else block.image_url.url)


def _parsed(arguments: JsonObject | str) -> JsonObject | str:
    if not isinstance(arguments, str):
        return deepcopy(arguments)  # a copy, since the subject may edit its own
    with suppress(ValueError):
        if isinstance(parsed := json.loads(arguments), dict):
            return parsed
    return arguments
