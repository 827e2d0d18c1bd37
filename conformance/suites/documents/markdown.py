"""A tree as Markdown."""

from collections.abc import Iterator, Sequence

from conformance.suites.documents import case
from conformance.suites.documents.case import Block, Document
from conformance.suites.documents.markup import Markup

_MARKS = {
    "none": "{}",
    "bold": "**{}**",
    "italic": "_{}_",
    "code": "`{}`",
    "link": "[{}](https://example.org/#top)",
    "ticks": "```{}```",
    "hashtag": "#{}",
    "escaped": "\\# {}",
}


class Markdown(Markup):
    marks = _MARKS
    line_break = "  \n"

    def render(self, document: Document) -> str:
        return "\n".join(self.blocks(document.blocks, nested=False))

    def blocks(self, blocks: Sequence[Block], *, nested: bool) -> list[str]:
        lines: list[str] = []
        flat = list(_flat(blocks))
        for index, block in enumerate(flat):
            before = flat[index - 1] if index else None
            # Indentation after a list continues it, and after indented code continues that.
            indents = not nested and not isinstance(before, case.Items) and not _is_indented(before)
            own = self.block(block, nested=nested, indents=indents, first=not index, last=index == len(flat) - 1)
            lines += [""] * bool(before and not (self.tight and _may_touch(before, block))) + own
        return lines

    def block(self, block: Block, *, nested: bool, indents: bool, first: bool, last: bool) -> list[str]:
        match block:
            case case.Paragraph():
                return self.paragraph(block).split("\n")
            case case.Heading():
                return self.heading(block, nested=nested, indents=indents)
            case case.Code():
                return self.code(block, nested=nested, indents=indents, last=last and not nested)
            case case.Items():
                return [line for number, item in enumerate(block.items) for line in self.item(block, number, item)]
            case case.Quote():
                with self.outline.container():
                    return [f"> {line}" if line else ">" for line in self.inner(block.blocks)]
            case case.Table():
                return self.table(block)
            case case.Rule():
                # Dashes would start front matter, or join a list's marker.
                return ["___" if nested or first else "---"]
        return ["<!--", f"# {self.speller.word()}", "-->"]

    def inner(self, blocks: Sequence[Block]) -> list[str]:
        return self.blocks(blocks, nested=True)

    def item(self, items: case.Items, number: int, blocks: Sequence[Block]) -> list[str]:
        marker = f"{number + 1}. " if items.marker == "1." else f"{items.marker} "
        with self.outline.container():
            first, *rest = self.inner(blocks)
        return [marker + first, *(line and " " * len(marker) + line for line in rest)]

    def heading(self, heading: case.Heading, *, nested: bool, indents: bool) -> list[str]:
        source, plain = self.title(heading)
        hashes, underlined = "#" * heading.level, heading.style == "underlined" and heading.level < 3
        self.outline.heading(heading.level, plain, underlined=underlined, sure=not nested)
        if underlined:
            return [source, "=-"[heading.level - 1] * 3]
        forms = {
            "closed": f"{hashes} {source} {hashes}",
            "tab": f"{hashes}\t{source}",
            "indented": f"{'  ' * indents}{hashes} {source}",
        }
        return [forms.get(heading.style, f"{hashes} {source}")]

    def code(self, code: case.Code, *, nested: bool, indents: bool, last: bool) -> list[str]:
        mark, other = ("~", "`") if code.fence == "tildes" else ("`", "~")
        fence = mark * code.length
        forms = {
            "heading": "# {}",
            "fence": mark * 3 if code.length > 3 else other * 3,
            "other-fence": other * code.length,
            "opening-fence": fence + "{}",
            "rule": "---",
        }
        body = self.code_lines(code, forms, tabs=code.tabs and not nested)
        indented, unclosed = _is_indented(code) and indents and any(body), code.unclosed and last
        if indented:
            lines = [line and f"    {line}" for line in body]
        else:
            lines = [fence + "python" * code.language, *body, *[fence + mark * code.longer_end] * (not unclosed)]
            lines = [line and " " * code.margin * indents + line for line in lines]
        # Each line may get the marks of the quotes and lists around it.
        source = "\n".join(" " * 12 * nested + line for line in lines)
        self.outline.code("\n".join(body), source, closed=indented or not unclosed)
        return lines

    def table(self, table: case.Table) -> list[str]:
        rows = [[self.inline((table.cell,)) for _ in range(table.columns)] for _ in range(table.rows + 1)]
        lines = [f"| {' | '.join(source for source, _ in row)} |" for row in rows]
        self.outline.table([([plain for _, plain in row], line) for row, line in zip(rows, lines, strict=True)])
        return [lines[0], "|" + "---|" * table.columns, *lines[1:]]


def _flat(blocks: Sequence[Block]) -> Iterator[Block]:
    for block in blocks:
        yield from _flat(block.blocks) if isinstance(block, case.Section) else [block]


def _is_indented(block: Block | None) -> bool:
    return isinstance(block, case.Code) and block.fence == "indented"


def _may_touch(before: Block, block: Block) -> bool:
    """Whether they stay two blocks without a blank line."""
    if isinstance(before, case.Heading):
        return True
    interrupts = isinstance(block, case.Heading) and block.style != "underlined"
    interrupts |= isinstance(block, case.Code) and not _is_indented(block)
    return isinstance(before, case.Code) or (isinstance(before, case.Paragraph) and interrupts)
