"""Splitters with one fault each. Most rewrite what the reference is given, or what it gives."""

import json
import re
from collections.abc import Callable
from itertools import accumulate, count
from types import SimpleNamespace
from typing import Any

from conformance.contracts.documents import Format, Passage
from conformance.contracts.values import Json
from conformance.engine.mutant import mutant
from conformance.reference.documents import StructureSplitter, split_document
from conformance.reference.documents.packing import Layout, pack
from conformance.suites.documents.calls import Call, Chunk, Library

Chunks = list[Passage]
_ALL = ["markdown", "html", "json", "python"]


def _fault(name: str, rule: str, *formats: str, **capabilities: object) -> Callable[[Any], Any]:
    return mutant(f"documents-{name}", f"documents.{rule}", formats=list(formats or ["markdown"]), **capabilities)


def _texts(chunks: Chunks, change: Callable[[str], str]) -> Chunks:
    return [Passage(change(chunk.text), chunk.headings) for chunk in chunks]


def _paths(chunks: Chunks, change: Callable[[tuple[str, ...]], tuple[str, ...]]) -> Chunks:
    return [Passage(chunk.text, change(chunk.headings)) for chunk in chunks]


def _values(text: str, size: int, change: Callable[[Json], Json]) -> Chunks:
    def walk(value: Json) -> Json:
        if isinstance(value, dict):
            value = {key: walk(member) for key, member in value.items()}
        return change([walk(member) for member in value] if isinstance(value, list) else value)

    return split_document(json.dumps(walk(json.loads(text))), "json", size)


@_fault("needs-a-heading", "no-crash")
def needs_a_heading(text: str, format: Format, size: int) -> Chunks:
    """Refuses a document that has text before its first heading."""
    chunks = split_document(text, format, size)
    if chunks and not chunks[0].headings:
        raise ValueError("text before the first heading")
    return chunks


@_fault("waits-for-a-fence", "terminates")
def waits_for_a_fence(text: str, format: Format, size: int) -> Chunks:
    """Reads on until a fence is closed, also past the end."""
    lines = iter(text.split("\n"))
    for line in lines:
        while line.startswith("```") and not next(lines, "").startswith("```"):
            pass
    return split_document(text, format, size)


@_fault("keeps-the-last-heading", "isolation")
class KeepsTheLastHeading:
    """Gives the text before the first heading the headings with which the document before ended."""

    last: tuple[str, ...] = ()

    def split_document(self, text: str, format: Format, size: int) -> Chunks:
        chunks = split_document(text, format, size)
        given, self.last = _paths(chunks, lambda path: path or self.last), chunks[-1].headings if chunks else ()
        return given


@_fault("caches-by-length", "isolation", "json")
class CachesByLength:
    """Takes two documents of one length for the same, from the second call on."""

    def __init__(self) -> None:
        self.last: tuple[int, int, Chunks] = 0, 0, []

    def split_document(self, text: str, format: Format, size: int) -> Chunks:
        last, self.last = self.last, (len(text), size, split_document(text, format, size))
        return last[2] if last[:2] == self.last[:2] else self.last[2]


@_fault("numbers-its-chunks", "deterministic")
class NumbersItsChunks:
    """Puts a number before each chunk, and never starts again from 1."""

    numbers = count(1)

    def split_document(self, text: str, format: Format, size: int) -> Chunks:
        return _texts(split_document(text, format, size), lambda chunk: f"[{next(self.numbers)}]\n{chunk}")


def _in_batches(send: Callable[[int, list[tuple[str, dict[str, object]]]], list[Chunk]]) -> object:
    """A library whose splitter is just its size."""
    calls = {"split_documents": Call(lambda *pair: pair, send, lambda _, chunk: chunk)}
    return SimpleNamespace(split_document=split_document, library=Library(lambda size: size, calls))


@_fault("metadata-after-an-empty-one", "calls-agree")
def metadata_after_an_empty_one() -> object:
    """Leaves out the empty documents of a batch, but not their metadata."""

    def send(size: int, given: list[tuple[str, dict[str, object]]]) -> list[Chunk]:
        pairs = zip([text for text, _ in given if text], [metadata for _, metadata in given], strict=False)
        return [Chunk(each.text, dict(own)) for text, own in pairs for each in split_document(text, "markdown", size)]

    return _in_batches(send)


@_fault("shares-metadata", "calls-agree")
def shares_metadata() -> object:
    """Gives each chunk its document's own metadata, and no copy."""
    return _in_batches(
        lambda size, given: [
            Chunk(each.text, own) for text, own in given for each in split_document(text, "markdown", size)
        ]
    )


@_fault("option-drops-titles", "no-loss")
def option_drops_titles(
    text: str, format: Format, size: int, *, keep_headings: bool = True
) -> list[Passage] | list[str]:
    """With one option, takes the headings out of the text and gives them nowhere else."""
    chunks = split_document(text, format, size)
    return chunks if keep_headings else [re.sub(r"\A#+ .*", "", chunk.text) for chunk in chunks]


option_drops_titles.vary = {"keep_headings": [True, False]}


@_fault("drops-unprintables", "no-fused-words")
def drops_unprintables(text: str, format: Format, size: int) -> Chunks:
    """Removes each character that is not printable, and so each tab."""
    return _texts(split_document(text, format, size), lambda chunk: chunk.replace("\t", ""))


@_fault("joins-cells", "no-fused-words", "html")
def joins_cells(text: str, format: Format, size: int) -> Chunks:
    """Takes a row's text with nothing between its cells."""
    return split_document(re.sub("</t[dh]><t[dh]>", "", text), format, size)


@_fault("drops-the-preamble", "no-loss")
def drops_the_preamble(text: str, format: Format, size: int) -> Chunks:
    """Loses the text before the first heading."""
    chunks = split_document(text, format, size)
    return [chunk for chunk in chunks if chunk.headings] or chunks


@_fault("skips-at-a-cut", "no-loss")
def skips_at_a_cut(text: str, format: Format, size: int) -> list[str]:
    """Cuts windows, and loses one character between each two."""
    return [text[start : start + size] for start in range(0, len(text), size + 1)]


@_fault("drops-decorators", "no-loss", "python")
def drops_decorators(text: str, format: Format, size: int) -> Chunks:
    """Takes a definition from its `def` on."""
    return split_document(re.sub(r"(?m)^\s*@.*\n", "", text), format, size)


@_fault("children-last", "order", "html")
def children_last(text: str, format: Format, size: int) -> Chunks:
    """Gives a paragraph's own text first, and then that of its links."""
    return split_document(re.sub(r"(<a [^>]*>[^<]*</a>)([^<]+)</p>", r"\2 \1</p>", text), format, size)


@_fault("groups-by-title", "order")
def groups_by_title(text: str, format: Format, size: int) -> Chunks:
    """Keeps sections in a mapping by their titles, so a repeated title moves its text up."""
    chunks = split_document(text, format, size)
    paths = [chunk.headings[-1:] for chunk in chunks]
    return sorted(chunks, key=lambda chunk: paths.index(chunk.headings[-1:]))


@_fault("drops-falsy-values", "json-pairs", "json")
def drops_falsy_values(text: str, format: Format, size: int) -> Chunks:
    """Leaves out an object's members that are empty, zero, false or null."""
    return _values(text, size, lambda value: {k: v for k, v in value.items() if v} if type(value) is dict else value)


@_fault("booleans-as-numbers", "json-pairs", "json")
def booleans_as_numbers(text: str, format: Format, size: int) -> Chunks:
    """Writes true as 1."""
    return _values(text, size, lambda value: int(value) if isinstance(value, bool) else value)


@_fault("pops-lists", "json-pairs", "json")
def pops_lists(text: str, format: Format, size: int) -> Chunks:
    """Takes a list's members from a stack, and so backwards."""
    return _values(text, size, lambda value: value[::-1] if isinstance(value, list) else value)


@_fault("headings-in-fences", "real-headings")
class HeadingsInFences(StructureSplitter):
    """Knows only fences of backticks, so a comment between tildes is a heading."""

    def layout(self, text: str, format: Format) -> Layout:
        layout = super().layout(text.replace("~", "+"), format)
        layout.text = text.replace("\r\n", "\n")
        return layout


@_fault("first-word-of-a-title", "real-headings", "html")
def first_word_of_a_title(text: str, format: Format, size: int) -> Chunks:
    """Ends a title at its first space."""
    return _paths(split_document(text, format, size), lambda path: tuple(title.split()[0] for title in path))


@_fault("depth-for-level", "heading-path")
class DepthForLevel(StructureSplitter):
    """Cuts the path to a heading's level, so after a skipped level a sibling becomes a parent."""

    def layout(self, text: str, format: Format) -> Layout:
        layout, path = super().layout(text, format), tuple[str, ...]()
        for position, titles in layout.paths.items():
            hashes = re.match(" *(#+)[ \t]", layout.text[position:])
            path = layout.paths[position] = (*path[: len(hashes[1]) - 1], *titles[-1:]) if hashes else titles
        return layout


@_fault("nearest-heading-only", "heading-path", "html")
def nearest_heading_only(text: str, format: Format, size: int) -> Chunks:
    """Gives the nearest heading without those above it."""
    return _paths(split_document(text, format, size), lambda path: path[-1:])


@_fault("innermost-first", "heading-path", "python")
def innermost_first(text: str, format: Format, size: int) -> Chunks:
    """Gives a method before its class."""
    return _paths(split_document(text, format, size), lambda path: path[::-1])


@_fault("title-after-measuring", "size-bound", document_size="hard")
def title_after_measuring(text: str, format: Format, size: int) -> Chunks:
    """Puts the headings before a chunk that already fills the size."""
    chunks = split_document(text, format, size)
    return [Passage("\n".join((*chunk.headings, chunk.text)), chunk.headings) for chunk in chunks]


@_fault("whole-sections", "size-bound")
def whole_sections(text: str, format: Format, size: int) -> Chunks:
    """Never divides a section, though it has several blocks."""
    return split_document(text, format, len(text) + 1)


@_fault("whole-document", "size-bound")
def whole_document(text: str, format: Format, size: int) -> list[str]:
    """Returns the document as one chunk."""
    return [text]


@_fault("tenth-of-the-size", "size-used")
def tenth_of_the_size(text: str, format: Format, size: int) -> Chunks:
    """Takes the size for ten times too large."""
    return split_document(text, format, size // 10 + 1)


@_fault("block-by-block", "size-used", "html")
class BlockByBlock(StructureSplitter):
    """Gives each block as a chunk, whatever the size."""

    def split_document(self, text: str, format: Format, size: int) -> Chunks:
        layout = self.layout(text, format)
        layout.cuts[0] |= layout.cuts[1]
        return list(pack(layout, lambda chunk: True))


@_fault("drops-digits", "wording")
def drops_digits(text: str, format: Format, size: int) -> Chunks:
    """Removes what looks like a page number or a footnote's."""
    return _texts(split_document(text, format, size), lambda chunk: re.sub(r" \d{1,3} ", " ", chunk))


@_fault("drops-stop-words", "wording")
def drops_stop_words(text: str, format: Format, size: int) -> Chunks:
    """Removes a stop word that changes the meaning."""
    return split_document(re.sub(r"\bnot ", "", text), format, size)


@_fault("lower-case", "wording", "html")
def lower_case(text: str, format: Format, size: int) -> Chunks:
    """Puts the text into lower case."""
    return split_document(text.lower(), format, size)


@_fault("drops-repeats", "no-loss")
def drops_repeats(text: str, format: Format, size: int) -> Chunks:
    """Keeps only the first of the paragraphs that are alike."""
    return split_document("\n\n".join(dict.fromkeys(text.split("\n\n"))), format, size)


@_fault("reads-the-start", "no-loss")
def reads_the_start(text: str, format: Format, size: int) -> Chunks:
    """Loses all past 50,000 characters."""
    return split_document(text[:50_000], format, size)


@_fault("each-chunk-twice", "repetition", "json")
def each_chunk_twice(text: str, format: Format, size: int) -> Chunks:
    """Adds each chunk in two places of its loop."""
    return [chunk for chunk in split_document(text, format, size) for _ in range(2)]


@_fault("keeps-its-buffer", "repetition")
def keeps_its_buffer(text: str, format: Format, size: int) -> list[str]:
    """Does not empty its buffer after a section."""
    return list(accumulate(f"{chunk.text}\n\n" for chunk in split_document(text, format, len(text) + 1)))


@_fault("parents-and-children", "repetition", "html")
def parents_and_children(text: str, format: Format, size: int) -> Chunks:
    """Takes the text of a quote, and then again that of each paragraph in it."""
    return split_document(re.sub(r"(?s)<blockquote>(.*?)</blockquote>", r"\g<0>\1", text), format, size)


@_fault("strips-lines", "code-layout")
def strips_lines(text: str, format: Format, size: int) -> Chunks:
    """Strips every line, in code too."""
    return _texts(split_document(text, format, size), lambda chunk: re.sub(r"(?m)^[ \t]+", "", chunk))


@_fault("squeezes-pre", "code-layout", "html")
def squeezes_pre(text: str, format: Format, size: int) -> Chunks:
    """Reads `pre` as a paragraph."""
    return split_document(text.replace("pre>", "p>"), format, size)


@_fault("cuts-at-any-line", "whole-blocks")
class CutsAtAnyLine(StructureSplitter):
    """Fills each chunk with lines, whatever block they are in."""

    def layout(self, text: str, format: Format) -> Layout:
        layout = super().layout(text, format)
        for depth in set(layout.cuts) - {0}:
            del layout.cuts[depth]
        return layout


@_fault("drops-empty-sections", "empty-sections")
def drops_empty_sections(text: str, format: Format, size: int) -> Chunks:
    """Moves headings into metadata, and leaves out a section that then has no text."""
    chunks = split_document(text, format, len(text) + 1)
    return [chunk for chunk in chunks if not (chunk.headings and re.fullmatch("#+ .*", chunk.text))]


@_fault("untitled", "no-placeholder")
def untitled(text: str, format: Format, size: int) -> Chunks:
    """Lets its name for the root of the heading tree out, as the heading of the text before the first."""
    return _paths(split_document(text, format, size), lambda path: path or ("__root__",))


@_fault("ring-of-paragraphs", "no-loss", "html")
def ring_of_paragraphs(text: str, format: Format, size: int) -> Chunks:
    """Sets paragraphs aside in 32 slots, and reads a later one from the slot of an earlier one."""
    first, numbers = re.findall(r"(?s)<p>.*?</p>", text)[:32], count()
    return split_document(re.sub(r"(?s)<p>.*?</p>", lambda _: first[next(numbers) % 32], text), format, size)


@_fault("drifts", "snapshot", *_ALL, document_size="hard", heading_syntax="any")
def drifts(text: str, format: Format, size: int) -> Chunks:
    """Keeps a tenth of the size in reserve."""
    return split_document(text, format, size - size // 10)
