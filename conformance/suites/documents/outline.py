"""The oracle: where each word of a document belongs. A renderer or a real parser tells it what the blocks are."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple

from conformance.contracts.documents import DocumentCaps
from conformance.suites.documents.rewriting import folded, required
from conformance.suites.documents.words import WORD, Phrase

# A letter that a parser puts into a word which has several readings, such as `<b>un</b>able`. Nothing is asked of it.
UNSURE = "\u01c2"
_GAPS = {"\t": "tab", "\n": "line-break", "\xa0": "no-break-space", " ": "space"}

# Headings by their number, outermost first. Each is surely above, or else only in some lawful reading.
Path = tuple[tuple[int, bool], ...]


class Word(NamedTuple):
    text: str
    # What parts it from the word before, if a reader sees a gap there.
    gap: str
    # `text`, `heading`, `code` or `unclosed-fence`.
    place: str
    # None if it could be counted to either neighbour.
    above: Path | None
    # The numbers of the heading that it is in, and of the block that need not be divided.
    heading: int | None = None
    piece: int | None = None


class Title(NamedTuple):
    level: int
    words: tuple[str, ...]
    text: str


class CodeLine(NamedTuple):
    words: range
    indent: str
    # It is the first of its block.
    opens: bool


class Unit(NamedTuple):
    """What should stay in one chunk."""

    kind: str
    words: range
    # All that a chunk might need to hold it.
    source: str


class Outline:
    def __init__(self, caps: DocumentCaps) -> None:
        self.caps = caps
        self.text = ""
        # The content. Words that a splitter may drop, such as a link's address, are not among them.
        self.words: list[Word] = []
        self.titles: list[Title] = []
        self.lines: list[CodeLine] = []
        self.units: list[Unit] = []
        # The headings that have content under them.
        self.filled: set[int] = set()
        # All the words of a generated document, which nothing else could be taken for. None for a user's text.
        self.dealt: frozenset[str] | None = None
        # Its real text, which has a rule of its own and is not among the words.
        self.phrases: dict[str, Phrase] = {}
        # Words that only some readings have, and those that may be given as a title: the page's, or front matter.
        self.variants: set[str] = set()
        self.aside: set[str] = set()
        self.path: Path = ()
        self._open: list[int] = []

    def heading(self, level: int, text: str, *, underlined: bool = False, sure: bool = True) -> None:
        number, start = len(self.titles), len(self.words)
        self.add(text, "heading", None, heading=number)
        self.titles.append(Title(level, tuple(word.text for word in self.words[start:]), text))
        self._open = [*(each for each in self._open if self.titles[each].level < level), number]
        sure = sure and (self.caps.heading_syntax == "any" or not underlined)
        # A splitter that does not see this heading still has those that it ends.
        kept = ((each, was and self.titles[each].level < level) for each, was in self.path[-50:])
        self.path = tuple(entry for entry in kept if not sure or self.titles[entry[0]].level < level)
        self.path += ((number, sure and level <= self.caps.heading_levels and len(self.words) > start),)

    @contextmanager
    def container(self) -> Iterator[None]:
        """A heading in it may end with it, or hold until the next."""
        before, first = self.path, len(self.titles)
        yield
        if len(self.titles) > first:
            now = dict(self.path)
            inner = ((each, False) for each in now if each >= first)
            self.path = (*((each, now.get(each, False)) for each, _ in before), *inner)
            self._open = [each for each in self._open if each < first]

    def doubt(self) -> None:
        """Something here may be a heading of any level."""
        self.path, self._open = tuple((each, False) for each, _ in self.path), []

    def paragraph(self, text: str) -> None:
        self.add(text, "text", self.path, piece=len(self.words))

    def code(self, text: str, source: str, *, closed: bool = True) -> None:
        first = len(self.words)
        for line in text.split("\n"):
            start = len(self.words)
            gap = "block" if start == first else "line-break"
            self.add(line, "code" if closed else "unclosed-fence", self.path, piece=first, gap=gap)
            self.line(line, start, opens=start == first)
        self.units.append(Unit("code-block", range(first, len(self.words)), source))

    def line(self, line: str, start: int, *, opens: bool) -> None:
        if len(self.words) > start:
            self.lines.append(CodeLine(range(start, len(self.words)), line[: -len(line.lstrip(" \t"))], opens))

    def table(self, rows: Sequence[tuple[Sequence[str], str]]) -> None:
        """Each row is its cells and its source. A splitter may repeat the first row in each chunk."""
        first = len(self.words)
        for cells, source in rows:
            start = len(self.words)
            for cell in cells:
                self.add(cell, "text", self.path, piece=first, gap="cell")
            self.units.append(Unit("table-row", range(start, len(self.words)), f"{rows[0][1]}\n" * 2 + source))

    def add(
        self,
        text: str,
        place: str,
        above: Path | None,
        *,
        heading: int | None = None,
        piece: int | None = None,
        gap: str = "block",
    ) -> None:
        for word in WORD.findall(text) if self.phrases else ():
            if phrase := self.phrases.get(word):
                text = text.replace(f" {phrase.text} {phrase.after}", f" {phrase.after}")
        end, text = 0, required(text, self.caps.rewrites)
        for found in WORD.finditer(text):
            if end:
                between = text[end : found.start()]
                gap = (
                    "space" if between == " " else next((name for blank, name in _GAPS.items() if blank in between), "")
                )
            end = found.end()
            if UNSURE in (word := found[0]):
                self.variants |= {word.replace(UNSURE, ""), *word.split(UNSURE)}
            else:
                self.words.append(Word(word, gap, place, above, heading, piece))
        if end and place != "heading":
            self.filled.update(self._open)

    def read(self, text: str) -> list[str]:
        """A text's words, in the form in which they are compared."""
        return WORD.findall(folded(text, self.caps.rewrites))

    @cached_property
    def repeated(self) -> frozenset[str]:
        """The generated words of the paragraphs that come more than once."""
        counts = Counter(word.text for word in self.words if word.place == "text")
        return frozenset(word for word in self.dealt or () if counts[word] > 1)

    @cached_property
    def written(self) -> list[str]:
        """The words of the source, markup and all."""
        return self.read(self.text)

    @cached_property
    def content(self) -> frozenset[str]:
        return frozenset(word.text for word in self.words)

    @cached_property
    def known(self) -> frozenset[str]:
        """The words that some reading of the document has."""
        return self.content.union(
            self.dealt if self.dealt is not None else (*self.written, *self.read(" ".join(self.variants)))
        )

    @cached_property
    def unique(self) -> dict[str, int]:
        """The words outside headings that occur once, by which a chunk can be placed."""
        counts = Counter(self.written) | Counter(word.text for word in self.words)
        telling = self.content - self.variants if self.dealt is None else self.dealt
        return {
            word.text: index
            for index, word in enumerate(self.words)
            if counts[word.text] == 1 and word.heading is None and word.text in telling
        }
