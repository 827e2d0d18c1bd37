"""Faults in headings, sizes and layout."""

import re

from conformance.contracts.documents import Format, Passage
from conformance.reference.documents import StructureSplitter, split_document
from conformance.reference.documents.packing import Layout, pack
from conformance.suites.documents.mutants import Chunks, fault, with_paths, with_texts

_ALL = ["markdown", "html", "json", "python"]


@fault("headings-in-fences", "real-headings")
class HeadingsInFences(StructureSplitter):
    """Knows only fences of backticks, so a comment between tildes is a heading."""

    def layout(self, text: str, format: Format) -> Layout:
        layout = super().layout(text.replace("~", "+"), format)
        layout.text = text.replace("\r\n", "\n")
        return layout


@fault("first-word-of-a-title", "real-headings", "html")
def first_word_of_a_title(text: str, format: Format, size: int) -> Chunks:
    """Ends a title at its first space."""
    return with_paths(split_document(text, format, size), lambda path: tuple(title.split()[0] for title in path))


@fault("depth-for-level", "heading-path")
class DepthForLevel(StructureSplitter):
    """Cuts the path to a heading's level, so after a skipped level a sibling becomes a parent."""

    def layout(self, text: str, format: Format) -> Layout:
        layout, path = super().layout(text, format), tuple[str, ...]()
        for position, titles in layout.paths.items():
            hashes = re.match(" *(#+)[ \t]", layout.text[position:])
            path = layout.paths[position] = (*path[: len(hashes[1]) - 1], *titles[-1:]) if hashes else titles
        return layout


@fault("nearest-heading-only", "heading-path", "html")
def nearest_heading_only(text: str, format: Format, size: int) -> Chunks:
    """Gives the nearest heading without those above it."""
    return with_paths(split_document(text, format, size), lambda path: path[-1:])


@fault("innermost-first", "heading-path", "python")
def innermost_first(text: str, format: Format, size: int) -> Chunks:
    """Gives a method before its class."""
    return with_paths(split_document(text, format, size), lambda path: path[::-1])


@fault("title-after-measuring", "size-bound", document_size="hard")
def title_after_measuring(text: str, format: Format, size: int) -> Chunks:
    """Puts the headings before a chunk that already fills the size."""
    chunks = split_document(text, format, size)
    return [Passage("\n".join((*chunk.headings, chunk.text)), chunk.headings) for chunk in chunks]


@fault("whole-sections", "size-bound")
def whole_sections(text: str, format: Format, size: int) -> Chunks:
    """Never divides a section, though it has several blocks."""
    return split_document(text, format, len(text) + 1)


@fault("whole-document", "size-bound")
def whole_document(text: str, format: Format, size: int) -> list[str]:
    """Returns the document as one chunk."""
    return [text]


@fault("tenth-of-the-size", "size-used")
def tenth_of_the_size(text: str, format: Format, size: int) -> Chunks:
    """Takes the size for ten times too large."""
    return split_document(text, format, size // 10 + 1)


@fault("block-by-block", "size-used", "html")
class BlockByBlock(StructureSplitter):
    """Gives each block as a chunk, whatever the size."""

    def split_document(self, text: str, format: Format, size: int) -> Chunks:
        layout = self.layout(text, format)
        layout.cuts[0] |= layout.cuts[1]
        return list(pack(layout, lambda chunk: True))


@fault("strips-lines", "code-layout")
def strips_lines(text: str, format: Format, size: int) -> Chunks:
    """Strips every line, in code too."""
    return with_texts(split_document(text, format, size), lambda chunk: re.sub(r"(?m)^[ \t]+", "", chunk))


@fault("squeezes-pre", "code-layout", "html")
def squeezes_pre(text: str, format: Format, size: int) -> Chunks:
    """Reads `pre` as a paragraph."""
    return split_document(text.replace("pre>", "p>"), format, size)


@fault("cuts-at-any-line", "whole-blocks")
class CutsAtAnyLine(StructureSplitter):
    """Fills each chunk with lines, whatever block they are in."""

    def layout(self, text: str, format: Format) -> Layout:
        layout = super().layout(text, format)
        for depth in set(layout.cuts) - {0}:
            del layout.cuts[depth]
        return layout


@fault("drops-empty-sections", "empty-sections")
def drops_empty_sections(text: str, format: Format, size: int) -> Chunks:
    """Moves headings into metadata, and leaves out a section that then has no text."""
    chunks = split_document(text, format, len(text) + 1)
    return [chunk for chunk in chunks if not (chunk.headings and re.fullmatch("#+ .*", chunk.text))]


@fault("untitled", "no-placeholder")
def untitled(text: str, format: Format, size: int) -> Chunks:
    """Lets its name for the root of the heading tree out, as the heading of the text before the first."""
    return with_paths(split_document(text, format, size), lambda path: path or ("__root__",))


@fault("drifts", "snapshot", *_ALL, document_size="hard", heading_syntax="any")
def drifts(text: str, format: Format, size: int) -> Chunks:
    """Keeps a tenth of the size in reserve."""
    return split_document(text, format, size - size // 10)
