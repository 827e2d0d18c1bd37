"""What the renderers of Markdown and HTML share. Each writes the source, and tells the outline what it means."""

from collections.abc import Mapping, Sequence

from conformance.suites.documents.case import Code, Heading, Paragraph, Span
from conformance.suites.documents.outline import Outline
from conformance.suites.documents.words import Speller

# As written, and as read.
_GAPS = {
    "space": (" ", " "),
    "tab": ("\t", "\t"),
    "spaces": ("   ", " "),
    "newline": ("\n", "\n"),
    "no-break-space": ("&nbsp;", "\xa0"),
    "comma": (", ", " "),
    "stop": (". ", " "),
    "ampersand": (" &amp; ", " "),
    "less": (" &lt; ", " "),
    "slash": (" / ", " "),
}


class Markup:
    marks: Mapping[str, str]
    line_break: str

    def __init__(self, outline: Outline, speller: Speller, *, tight: bool) -> None:
        self.outline, self.speller, self.tight = outline, speller, tight
        # The last title of each level, and under 0 the last of all.
        self._titles: dict[int, tuple[str, str]] = {}
        self._paragraphs: list[tuple[str, str]] = []

    def escaped(self, text: str) -> str:
        return text

    def paragraph(self, paragraph: Paragraph) -> str:
        repeats = 0 < paragraph.repeats <= len(self._paragraphs)
        source, plain = self._paragraphs[-paragraph.repeats] if repeats else self.inline(paragraph.text)
        self._paragraphs.append((source, plain))
        self.outline.paragraph(plain)
        return source

    def inline(self, spans: Sequence[Span], *, one_line: bool = False) -> tuple[str, str]:
        """The source, and the text that a reader sees."""
        source = plain = ""
        for span in spans:
            gap = "space" if one_line and span.gap in ("newline", "break") else span.gap
            written, read = _GAPS.get(gap, (self.line_break, "\n")) if source else ("", "")
            words = self.speller.words(span.words, span.script, span.phrase)
            source += written + self.marks[span.mark].format(self.escaped(words))
            plain += read + words
        return source, plain

    def title(self, heading: Heading) -> tuple[str, str]:
        earlier = self._titles.get(heading.level, self._titles.get(0)) if heading.repeats else None
        title = self._titles[0] = self._titles[heading.level] = earlier or self.inline(heading.text, one_line=True)
        return title

    def code_lines(self, code: Code, forms: Mapping[str, str], *, tabs: bool) -> list[str]:
        """`forms` has a pattern for each thing that a line may look like."""
        lines = []
        for line in code.lines:
            form = "" if line.like == "blank" else forms.get(line.like, "{}")
            words = self.speller.words(line.words, phrase=line.phrase) if "{}" in form else ""
            lines.append(form and ("\t" if tabs else "  ") * line.indent + form.format(words))
        return lines
