"""A tree as HTML."""

from collections.abc import Iterable, Sequence
from html import escape

from conformance.suites.documents import case
from conformance.suites.documents.case import Block, Document
from conformance.suites.documents.markup import Markup

_MARKS = {
    "none": "{}",
    "bold": "<b>{}</b>",
    "italic": "<em>{}</em>",
    "code": "<code>{}</code>",
    "link": '<a href="https://example.org/#top">{}</a>',
    "ticks": "<strong><i>{}</i></strong>",
    "hashtag": '<span class="tag">#{}</span>',
    "escaped": "&lt;{}&gt;",
}
_HIDDEN = {
    "comment": "<!-- <h1>{}</h1> -->",
    "script": '<script>show("<h1>{}</h1>")</script>',
    "style": "<style>.{} {{}}</style>",
}


class Html(Markup):
    marks = _MARKS
    line_break = "<br>"

    def render(self, document: Document) -> str:
        if not document.page:
            return self.blocks(document.blocks)
        self.outline.aside.add(title := self.speller.word())
        head = f'<head><meta charset="utf-8"><title>{title}</title></head>'
        body = self.blocks(document.blocks)
        return self.join(("<!DOCTYPE html>", "<html>", head, "<body>", body, "</body>", "</html>"))

    def join(self, parts: Iterable[str]) -> str:
        return ("" if self.tight else "\n").join(parts)

    def blocks(self, blocks: Sequence[Block]) -> str:
        return self.join(map(self.block, blocks))

    def block(self, block: Block) -> str:
        match block:
            case case.Paragraph():
                return f"<p>{self.paragraph(block)}</p>"
            case case.Heading():
                source, plain = self.title(block)
                self.outline.heading(block.level, plain)
                attribute = ' class="title"' * (block.style == "closed")
                source = f"\n  {source}\n" if block.style == "indented" else source
                return f"<h{block.level}{attribute}>{source}</h{block.level}>"
            case case.Code():
                text = "\n".join(self.code_lines(block, {"heading": "# {}"}, tabs=block.tabs))
                source = ("<pre><code>{}</code></pre>" if block.language else "<pre>{}</pre>").format(
                    self.escaped(text)
                )
                self.outline.code(text, source)
                return source
            case case.Items():
                tag = "ol" if block.marker == "1." else "ul"
                return self.join((f"<{tag}>", *(self.around("li", item) for item in block.items), f"</{tag}>"))
            case case.Quote():
                return self.around("blockquote", block.blocks)
            case case.Section():
                return self.around(block.tag, block.blocks)
            case case.Table():
                return self.table(block)
            case case.Hidden():
                return _HIDDEN[block.tag].format(self.speller.word())
        return "<hr>"

    def escaped(self, text: str) -> str:
        return escape(text, quote=False)

    def around(self, tag: str, blocks: Sequence[Block]) -> str:
        """People write the text of an item or a `div` straight into it, also after other blocks."""
        parts, bare = [], False
        with self.outline.container():
            for block, following in zip(blocks, [*blocks[1:], None], strict=True):
                alone = not bare and tag in ("li", "div") and not isinstance(following, case.Hidden)
                bare = alone and isinstance(block, case.Paragraph)
                parts.append(self.block(block).removeprefix("<p>").removesuffix("</p>") if bare else self.block(block))
        return f"<{tag}>{self.join(parts)}</{tag}>"

    def table(self, table: case.Table) -> str:
        rows = []
        for tag in ("th", *["td"] * table.rows):
            cells = [self.inline((table.cell,)) for _ in range(table.columns)]
            row = "".join(f"<{tag}>{source}</{tag}>" for source, _ in cells)
            rows.append(([plain for _, plain in cells], f"<tr>{row}</tr>"))
        self.outline.table(rows)
        return self.join(("<table>", *(source for _, source in rows), "</table>"))
