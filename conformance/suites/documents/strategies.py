"""Documents of every shape that the case can hold, with sizes near those of the document and its parts."""

from collections.abc import Callable
from itertools import cycle, islice
from typing import Any, TypeVar

from hypothesis import strategies as st
from msgspec.structs import replace

from conformance.contracts.documents import DocumentCaps
from conformance.drawing import one_in, pick, weighted
from conformance.drawing.hard import CLASSES, count
from conformance.engine import dictionary
from conformance.suites.documents import case
from conformance.suites.documents.case import MOST_COPIES, Block, Document, Node, Span, Statement
from conformance.suites.documents.rendering import text_of

T = TypeVar("T")
# Each gives the names that one field of the case allows.
_Names = st.SearchStrategy[Any]

_FEW = weighted({1: 5, 2: 4, 3: 2, 4: 1})
_MANY = weighted({1: 2, 2: 3, 3: 4, 4: 4, 6: 4, 9: 2, 16: 1, 0: 1})
_WORDS = weighted({1: 20, 2: 10, 3: 6, 8: 3, 40: 1})
_MARK: _Names = weighted(
    {"none": 18, "bold": 3, "italic": 2, "code": 2, "link": 2, "ticks": 1, "hashtag": 1, "escaped": 1}
)
_GAP: _Names = weighted(
    {"space": 8, "tab": 4, "newline": 3, "break": 2}
    | dict.fromkeys(("spaces", "no-break-space", "comma", "stop", "ampersand", "less", "slash"), 1)
)
_SCRIPT: _Names = weighted(
    {"latin": 16, "accented": 1, "cjk": 2, "emoji": 1, "long": 1, "capital": 2, "upper": 1, "number": 1}
)
_KIND = weighted(
    {
        "paragraph": 12,
        "heading": 11,
        "code": 6,
        "items": 2,
        "table": 2,
        "section": 2,
        "quote": 1,
        "rule": 1,
        "hidden": 1,
    }
)
_LEVEL = weighted({1: 5, 2: 6, 3: 3, 4: 1, 5: 1, 6: 1})
_STYLE: _Names = weighted({"plain": 14, "underlined": 3, "closed": 1, "indented": 1, "tab": 1})
_INDENT = weighted({0: 5, 1: 2, 2: 2, 4: 1})
_LIKE: _Names = weighted(
    {"code": 10, "heading": 4, "fence": 2, "other-fence": 1, "opening-fence": 1, "rule": 1, "blank": 2}
)
_FENCE: _Names = weighted({"backticks": 5, "tildes": 3, "indented": 1})
_MARGIN = weighted({0: 18, 1: 1, 2: 1, 3: 1})
_LENGTH = weighted({3: 6, 4: 2, 7: 1})
_STATEMENT: _Names = weighted(
    {"assign": 5, "comment": 2, "string": 1, "call": 1, "def": 5, "async def": 1, "class": 3, "if": 2, "try": 1}
)
_VALUE: _Names = weighted(
    {"number": 3, "text": 4, "object": 6, "list": 4}
    | dict.fromkeys(("zero", "false", "true", "null", "empty", "fraction"), 1)
)
_MEMBERS = weighted({0: 3, 1: 2, 2: 3, 3: 2, 5: 1})
_KEY: _Names = weighted({"word": 12, "shared": 4, "digits": 1, "dotted": 1, "empty": 1})
_DEEPEST = 3
# At a small size each character is a chunk, so a larger crowd would take a slow splitter past the timeout.
_CROWD = 130
# Characters. Each is well past a limit that programs have.
_LONG = (12_000, 40_000, 70_000, 140_000)
# Real text, by what a cleaning step might do to it.
_REAL = (
    ("not", "no", "never", "the", "a", "of", "and", "or", "is", "to", "in", "it", "only", "without", "had had"),
    ("must not be removed", "running", "studies", "were", "colour", "information", "can't", "won’t", "well-known"),
    ("I", "US", "Paris", "NASA", "iPhone", "Not", "TODO", "Copyright", "Page 3 of 9", "Note:", "Dr. Smith"),
    ("7", "0", "42", "007", "2024", "3.14", "1,000", "-5", "50%", "$40", "v2.1", "utf8", "2024-01-02", "555-010-0199"),
    (
        "C++",
        "and/or",
        "x != y",
        "x < 5 or y > 2",
        "rock & roll",
        "(this)",
        "e.g.",
        "why?",
        "wait...",
        "ann@example.org",
    ),
    ("“so”", "yes — no", "20 °C", "€9", "naïve", *CLASSES["normal-form"], *CLASSES["contextual-case"], "чай", "שלום"),
)


@st.composite
def documents(draw: st.DrawFn, caps: DocumentCaps) -> Document:
    format = pick(draw, caps.formats)
    # Half of the documents have plain words only, so that a fault with odd ones does not hide the others.
    trees = _Trees(draw, odd=draw(one_in(2)))
    document = Document(
        format,
        1,
        tight=draw(one_in(4)),
        crlf=draw(one_in(8)),
        last_newline=draw(one_in(2)),
        first_newline=draw(one_in(10)),
        page=format == "html" and draw(one_in(3)),
        tabs=format in ("json", "python") and draw(one_in(5)),
        other_calls=draw(one_in(10)),
    )
    if draw(one_in(60)):
        return _long(draw, document, trees, caps)
    if format == "json":
        members = _several(draw, trees.node, 1, draw(_MANY))
        document = replace(
            document, data=Node("list" if caps.json_root == "any" and draw(one_in(5)) else "object", members)
        )
    elif format == "python":
        document = replace(document, statements=_several(draw, trees.statement, 0, min(draw(_MANY), 6)))
    elif draw(one_in(10)):  # as most real ones are: some text under each heading
        sections = ((trees.heading(0), case.Paragraph(trees.text(short=True))) for _ in range(draw(_MANY)))
        document = replace(document, blocks=tuple(block for section in sections for block in section))
    else:
        # One in twenty is only an outline.
        block = trees.heading if draw(one_in(20)) else trees.block
        document = replace(document, blocks=_several(draw, block, 0, draw(_MANY)))
    return replace(document, size=_size(draw, text_of(document), caps))


def _long(draw: st.DrawFn, document: Document, trees: "_Trees", caps: DocumentCaps) -> Document:
    """Many sections of prose. Long words make it cheap to judge."""
    run = Span(pick(draw, (60, 20, 200)), script="long")
    if document.format == "json":
        document = replace(document, data=Node("object", (Node("text", text=run), trees.node(_DEEPEST))))
    elif document.format == "python":
        document = replace(document, statements=(Statement(text=run), trees.statement(_DEEPEST)))
    else:
        prose = case.Paragraph((run, Span(gap="stop", script="capital"), run))
        short = (case.Paragraph(trees.text(short=True)) for _ in range(2))
        document = replace(document, blocks=(trees.heading(0), *short, prose, trees.block(_DEEPEST)))
    own = [number * 5 // 4 for number in dictionary.numbers() if _LONG[-1] < number <= 1_100_000]
    copies = min(pick(draw, (*_LONG, *own[:2])) // len(text_of(document)) + 1, MOST_COPIES)
    return replace(
        document, copies=copies, other_calls=False, size=pick(draw, (1000, 500, 200, 100, 4000)) // _scale(caps)
    )


def _scale(caps: DocumentCaps) -> int:
    return {"word": 5, "spaced": 5, "token": 2}.get(caps.size_unit, 1)


def _several(draw: st.DrawFn, part: Callable[[int], T], depth: int, usual: int) -> tuple[T, ...]:
    """Now and then a crowd of one or two flat shapes. Each copy gets words of its own."""
    if not draw(one_in(16)):
        return tuple(part(depth) for _ in range(usual))
    shapes = [part(depth + _DEEPEST) for _ in range(pick(draw, (1, 2)))]
    return tuple(islice(cycle(shapes), count(draw, _CROWD)))


def _size(draw: st.DrawFn, text: str, caps: DocumentCaps) -> int:
    scale = _scale(caps)
    whole = len(text) // scale
    near = pick(
        draw, (1000, whole, whole * 2 // 3, whole // 2, whole // 3, whole // 6, 4, 16 // scale, 64 // scale, 200)
    )
    return max(1, near + pick(draw, (0, -1, 1, -2, 2, -3, 3)))


class _Trees:
    def __init__(self, draw: st.DrawFn, *, odd: bool) -> None:
        self.draw, self.odd = draw, odd
        self.real, self.repeats = draw(one_in(3)), draw(one_in(5))

    def phrase(self) -> str:
        draw = self.draw
        if not self.real or draw(one_in(3)):
            return ""
        kinds = (*_REAL, *filter(None, [dictionary.words()]))
        return " ".join(pick(draw, pick(draw, kinds)) for _ in range(draw(_FEW)))

    def span(self, *, short: bool = False) -> Span:
        draw = self.draw
        words = min(draw(_WORDS), 3 if short else 40)
        span = Span(words, draw(_MARK), draw(_GAP), draw(_SCRIPT)) if self.odd else Span(words)
        return replace(span, phrase=self.phrase())

    def text(self, *, short: bool = False) -> tuple[Span, ...]:
        spans = self.draw(_FEW) if self.odd else 1
        return tuple(self.span(short=short) for _ in range(spans))

    def blocks(self, depth: int) -> tuple[Block, ...]:
        return tuple(self.block(depth) for _ in range(self.draw(_FEW)))

    def heading(self, depth: int) -> Block:
        draw = self.draw
        return case.Heading(draw(_LEVEL), self.text(short=True), draw(_STYLE), draw(one_in(2 if self.repeats else 8)))

    def line(self) -> case.Line:
        return case.Line(self.draw(_INDENT), self.draw(_LIKE), self.draw(_FEW), self.phrase())

    def outsized(self) -> Block:
        """A block with far more of something than usual."""
        draw = self.draw
        match pick(draw, ("words", "lines", "rows", "columns", "items", "depth")):
            case "words":
                return case.Paragraph((Span(count(draw, 600)),))
            case "lines":
                return case.Code((self.line(),) * count(draw, _CROWD))
            case "rows":
                return case.Table(count(draw, _CROWD), 2)
            case "columns":
                return case.Table(1, min(count(draw, 20), 20))
            case "items":
                return case.Items(((case.Paragraph(),),) * count(draw, _CROWD), pick(draw, ("-", "1.")))
        inner: tuple[Block, ...] = ()
        for _ in range(pick(draw, (4, 6, 8))):
            inner = (case.Items(((case.Paragraph(), *inner),)),)
        return inner[0]

    def block(self, depth: int) -> Block:
        draw = self.draw
        if not depth and draw(one_in(40)):
            return self.outsized()
        match draw(_KIND):
            case "heading":
                return self.heading(depth)
            case "code":
                lines = tuple(self.line() for _ in range(draw(_FEW)))
                code = case.Code(lines, draw(_FENCE), draw(_LENGTH), draw(one_in(2)), draw(one_in(5)), draw(one_in(3)))
                return replace(code, longer_end=draw(one_in(8)), margin=draw(_MARGIN))
            case "items" if depth < _DEEPEST:
                return case.Items(tuple(self.item(depth) for _ in range(draw(_FEW))), pick(draw, ("-", "*", "1.")))
            case "quote" if depth < _DEEPEST:
                return case.Quote(self.blocks(depth + 1))
            case "section" if depth < _DEEPEST:
                return case.Section(self.blocks(depth + 1), pick(draw, ("div", "section", "article", "main")))
            case "table":
                return case.Table(draw(_FEW), draw(_FEW), self.span(short=True))
            case "rule":
                return case.Rule()
            case "hidden":
                return case.Hidden(pick(draw, ("comment", "script", "style")))
        return case.Paragraph(self.text(), pick(draw, (0, 1, 2)) if self.repeats else 0)

    def item(self, depth: int) -> tuple[Block, ...]:
        first = case.Paragraph(self.text(short=True))
        if depth + 1 < _DEEPEST and self.draw(one_in(5)):
            return first, case.Items((self.item(depth + 1),))
        return (first, *self.blocks(depth + 1)) if self.draw(one_in(5)) else (first,)

    def statement(self, depth: int) -> Statement:
        draw = self.draw
        kind = draw(_STATEMENT)
        if kind in ("assign", "comment", "string", "call"):
            return Statement(kind, self.span())
        body = tuple(self.statement(depth + 1) for _ in range(min(draw(_FEW), _DEEPEST - depth)))
        return Statement(kind, self.span(short=True), body, draw(one_in(4)), draw(one_in(3)))

    def node(self, depth: int) -> Node:
        draw = self.draw
        if depth == 1 and draw(one_in(40)):  # far longer, or far deeper
            node = Node(members=(Node(),) * count(draw, _CROWD), kind=pick(draw, ("list", "object")))
            for _ in range(pick(draw, (0, 0, 6, 12))):
                node = Node("object", (node,))
            return node
        kind = draw(_VALUE)
        length = draw(_MEMBERS) if kind in ("object", "list") and depth <= _DEEPEST else 0
        members = tuple(self.node(depth + 1) for _ in range(length))
        return Node(kind, members, self.span() if kind == "text" else Span(), draw(_KEY))
