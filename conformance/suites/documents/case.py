"""A documents case: a tree whose words are dealt out as it is rendered, or else a user's text.

Every value of these types renders to a valid document, so the shrinker may edit them freely.
"""

import ast
import json
import math
import warnings
from typing import Annotated, Literal, TypeAlias

from msgspec import Meta

from conformance.contracts.documents import Format
from conformance.contracts.values import Json, JsonObject, Value

MOST_COPIES = 2000
Mark = Literal["none", "bold", "italic", "code", "link", "ticks", "hashtag", "escaped"]
Gap = Literal[
    "space", "tab", "spaces", "newline", "break", "no-break-space", "comma", "stop", "ampersand", "less", "slash"
]
Script = Literal["latin", "accented", "cjk", "emoji", "long", "capital", "upper", "number"]


class Span(Value):
    words: Annotated[int, Meta(ge=1, le=2000)] = 1
    mark: Mark = "none"
    # What parts it from the span before.
    gap: Gap = "space"
    script: Script = "latin"
    # Real text to stand after its first word. What could be markup is left out.
    phrase: str = ""


Text = Annotated[tuple[Span, ...], Meta(min_length=1)]
Blocks: TypeAlias = Annotated[tuple["Block", ...], Meta(min_length=1)]


class _Block(Value, tag_field="kind", tag=str.lower):
    pass


class Paragraph(_Block):
    text: Text = (Span(),)
    # It has the very text of the paragraph this many before it, if there is one.
    repeats: Annotated[int, Meta(ge=0)] = 0


class Heading(_Block):
    level: Annotated[int, Meta(ge=1, le=6)] = 1
    text: Text = (Span(),)
    style: Literal["plain", "underlined", "closed", "indented", "tab"] = "plain"
    # It has the title of the last heading of its level, or else of the last heading.
    repeats: bool = False


class Line(Value):
    indent: Annotated[int, Meta(ge=0, le=8)] = 0
    # What it could be taken for.
    like: Literal["code", "heading", "fence", "other-fence", "opening-fence", "rule", "blank"] = "code"
    words: Annotated[int, Meta(ge=1, le=20)] = 1
    phrase: str = ""


class Code(_Block):
    lines: Annotated[tuple[Line, ...], Meta(min_length=1)] = (Line(),)
    fence: Literal["backticks", "tildes", "indented"] = "backticks"
    length: Annotated[int, Meta(ge=3, le=12)] = 3
    language: bool = False
    tabs: bool = False
    # It counts only at the end of the document, since an open fence takes in all that follows.
    unclosed: bool = False
    # The closing fence has one mark more than the opening one.
    longer_end: bool = False
    # The spaces before the fences, and before each line between them.
    margin: Annotated[int, Meta(ge=0, le=3)] = 0


class Items(_Block):
    items: Annotated[tuple[Blocks, ...], Meta(min_length=1)]
    marker: Literal["-", "*", "1."] = "-"


class Quote(_Block):
    blocks: Blocks


class Section(_Block):
    """An element around blocks. Markdown has only the blocks."""

    blocks: Blocks
    tag: Literal["div", "section", "article", "main"] = "div"


class Table(_Block):
    rows: Annotated[int, Meta(ge=1, le=200)] = 1
    columns: Annotated[int, Meta(ge=1, le=20)] = 1
    cell: Span = Span()


class Rule(_Block):
    pass


class Hidden(_Block):
    """Words that a reader does not see, written like a heading. Markdown has only comments."""

    tag: Literal["comment", "script", "style"] = "comment"


Block: TypeAlias = Paragraph | Heading | Code | Items | Quote | Section | Table | Rule | Hidden


class Statement(Value):
    kind: Literal["assign", "comment", "string", "call", "def", "async def", "class", "if", "try"] = "assign"
    text: Span = Span()
    # For the kinds that have one.
    body: tuple["Statement", ...] = ()
    decorated: bool = False
    docstring: bool = False


class Node(Value):
    """A JSON value. One with members is an object, unless its kind is `list`."""

    kind: Literal["number", "text", "object", "list", "zero", "false", "true", "null", "empty", "fraction"] = "number"
    members: tuple["Node", ...] = ()
    text: Span = Span()
    # Its key in an object. A `shared` one is also that of the members at this position in other objects.
    key: Literal["word", "shared", "digits", "dotted", "empty"] = "word"


class Document(Value):
    format: Format
    size: Annotated[int, Meta(ge=1)]
    # One of these is read: `text` if there is one, or else the format's tree.
    text: str | None = None
    blocks: tuple[Block, ...] = ()
    statements: tuple[Statement, ...] = ()
    data: Node = Node()
    # No whitespace that can be left out.
    tight: bool = False
    crlf: bool = False
    last_newline: bool = False
    first_newline: bool = False
    # HTML: a whole page, with a head.
    page: bool = False
    # JSON and Python: indented with tabs.
    tabs: bool = False
    options: JsonObject = {}
    # A library's other calls are tried too.
    other_calls: bool = False
    # The tree is written this many times, each with words of its own.
    copies: Annotated[int, Meta(ge=1, le=MOST_COPIES)] = 1

    def __post_init__(self) -> None:
        try:
            if self.text is not None and self.format == "json":
                parse_json(self.text)
            elif self.text is not None and self.format == "python":
                parse_python(self.text)
        except (ValueError, SyntaxError, RecursionError, MemoryError) as error:
            raise ValueError(f"the text is not valid {self.format}: {error}") from None


def parse_json(text: str) -> Json:
    """Refuses what readers of JSON disagree on."""
    return json.loads(text, object_pairs_hook=_object, parse_constant=_finite, parse_float=_finite)


def parse_python(text: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(text)


def _object(pairs: list[tuple[str, Json]]) -> JsonObject:
    if len(members := dict(pairs)) < len(pairs):
        raise ValueError("an object has a key twice")
    return members


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} is not a finite number")
    return number
