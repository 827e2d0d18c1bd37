"""Faults in what the chunks hold, and in the calls that give them."""

import json
import re
from collections.abc import Callable
from copy import deepcopy
from itertools import accumulate, count
from types import SimpleNamespace

from conformance.contracts.documents import Format, Passage
from conformance.contracts.values import Json
from conformance.reference.documents import split_document
from conformance.suites.documents.mutants import Chunks, fault, with_paths, with_texts


def _values(text: str, size: int, change: Callable[[Json], Json]) -> Chunks:
    def walk(value: Json) -> Json:
        if isinstance(value, dict):
            value = {key: walk(member) for key, member in value.items()}
        return change([walk(member) for member in value] if isinstance(value, list) else value)

    return split_document(json.dumps(walk(json.loads(text))), "json", size)


@fault("needs-a-heading", "no-crash")
def needs_a_heading(text: str, format: Format, size: int) -> Chunks:
    """Refuses a document that has text before its first heading."""
    chunks = split_document(text, format, size)
    if chunks and not chunks[0].headings:
        raise ValueError("text before the first heading")
    return chunks


@fault("waits-for-a-fence", "terminates")
def waits_for_a_fence(text: str, format: Format, size: int) -> Chunks:
    """Reads on until a fence is closed, also past the end."""
    lines = iter(text.split("\n"))
    for line in lines:
        while line.startswith("```") and not next(lines, "").startswith("```"):
            pass
    return split_document(text, format, size)


@fault("keeps-the-last-heading", "isolation")
class KeepsTheLastHeading:
    """Gives the text before the first heading the headings with which the document before ended."""

    last: tuple[str, ...] = ()

    def split_document(self, text: str, format: Format, size: int) -> Chunks:
        chunks = split_document(text, format, size)
        given, self.last = with_paths(chunks, lambda path: path or self.last), chunks[-1].headings if chunks else ()
        return given


@fault("caches-by-length", "isolation", "json")
class CachesByLength:
    """Takes two documents of one length for the same, from the second call on."""

    def __init__(self) -> None:
        self.last: tuple[int, int, Chunks] = 0, 0, []

    def split_document(self, text: str, format: Format, size: int) -> Chunks:
        last, self.last = self.last, (len(text), size, split_document(text, format, size))
        return last[2] if last[:2] == self.last[:2] else self.last[2]


@fault("numbers-its-chunks", "deterministic")
class NumbersItsChunks:
    """Puts a number before each chunk, and never starts again from 1."""

    numbers = count(1)

    def split_document(self, text: str, format: Format, size: int) -> Chunks:
        return with_texts(split_document(text, format, size), lambda chunk: f"[{next(self.numbers)}]\n{chunk}")


def _in_batches(pairs: Callable[[list[str], list[Json]], Json], copy: Callable[[Json], Json] = deepcopy) -> object:
    """A library whose call for several documents `pairs` each with its metadata, and gives each chunk a `copy`."""

    def split_by(name: str, texts: list[str], metadata: list[Json], size: int) -> Json:
        chunks = (
            (each, own) for text, own in pairs(texts, metadata) for each in split_document(text, "markdown", size)
        )
        return {"chunks": [{"text": each.text, "metadata": copy(own)} for each, own in chunks], "changed": False}

    return SimpleNamespace(split_document=split_document, calls=("split_documents",), split_by=split_by)


@fault("stops-at-an-empty-one", "calls-agree")
def stops_at_an_empty_one() -> object:
    """Takes an empty document for the end of a batch."""
    return _in_batches(lambda texts, metadata: zip(texts[: texts.index("")], metadata, strict=False))


@fault("metadata-after-an-empty-one", "own-metadata")
def metadata_after_an_empty_one() -> object:
    """Leaves out the empty documents of a batch, but not their metadata."""
    return _in_batches(lambda texts, metadata: zip(filter(None, texts), metadata, strict=False))


@fault("shares-metadata", "own-metadata")
def shares_metadata() -> object:
    """Gives each chunk its document's own metadata, and no copy."""
    return _in_batches(zip, lambda own: own)


@fault("copies-metadata-shallowly", "nested-metadata")
def copies_metadata_shallowly() -> object:
    """Gives each chunk a new dict that holds its document's very lists."""
    return _in_batches(zip, dict)


@fault("option-drops-titles", "no-loss")
def option_drops_titles(
    text: str, format: Format, size: int, *, keep_headings: bool = True
) -> list[Passage] | list[str]:
    """With one option, takes the headings out of the text and gives them nowhere else."""
    chunks = split_document(text, format, size)
    return chunks if keep_headings else [re.sub(r"\A#+ .*", "", chunk.text) for chunk in chunks]


option_drops_titles.vary = {"keep_headings": [True, False]}


@fault("drops-unprintables", "no-fused-words")
def drops_unprintables(text: str, format: Format, size: int) -> Chunks:
    """Removes each character that is not printable, and so each tab."""
    return with_texts(split_document(text, format, size), lambda chunk: chunk.replace("\t", ""))


@fault("joins-cells", "no-fused-words", "html")
def joins_cells(text: str, format: Format, size: int) -> Chunks:
    """Takes a row's text with nothing between its cells."""
    return split_document(re.sub("</t[dh]><t[dh]>", "", text), format, size)


@fault("drops-the-preamble", "no-loss")
def drops_the_preamble(text: str, format: Format, size: int) -> Chunks:
    """Loses the text before the first heading."""
    chunks = split_document(text, format, size)
    return [chunk for chunk in chunks if chunk.headings] or chunks


@fault("skips-at-a-cut", "no-loss")
def skips_at_a_cut(text: str, format: Format, size: int) -> list[str]:
    """Cuts windows, and loses one character between each two."""
    return [text[start : start + size] for start in range(0, len(text), size + 1)]


@fault("drops-decorators", "no-loss", "python")
def drops_decorators(text: str, format: Format, size: int) -> Chunks:
    """Takes a definition from its `def` on."""
    return split_document(re.sub(r"(?m)^\s*@.*\n", "", text), format, size)


@fault("children-last", "order", "html")
def children_last(text: str, format: Format, size: int) -> Chunks:
    """Gives a paragraph's own text first, and then that of its links."""
    return split_document(re.sub(r"(<a [^>]*>[^<]*</a>)([^<]+)</p>", r"\2 \1</p>", text), format, size)


@fault("groups-by-title", "order")
def groups_by_title(text: str, format: Format, size: int) -> Chunks:
    """Keeps sections in a mapping by their titles, so a repeated title moves its text up."""
    chunks = split_document(text, format, size)
    paths = [chunk.headings[-1:] for chunk in chunks]
    return sorted(chunks, key=lambda chunk: paths.index(chunk.headings[-1:]))


@fault("drops-falsy-values", "json-pairs", "json")
def drops_falsy_values(text: str, format: Format, size: int) -> Chunks:
    """Leaves out an object's members that are empty, zero, false or null."""
    return _values(text, size, lambda value: {k: v for k, v in value.items() if v} if type(value) is dict else value)


@fault("booleans-as-numbers", "json-pairs", "json")
def booleans_as_numbers(text: str, format: Format, size: int) -> Chunks:
    """Writes true as 1."""
    return _values(text, size, lambda value: int(value) if isinstance(value, bool) else value)


@fault("pops-lists", "json-pairs", "json")
def pops_lists(text: str, format: Format, size: int) -> Chunks:
    """Takes a list's members from a stack, and so backwards."""
    return _values(text, size, lambda value: value[::-1] if isinstance(value, list) else value)


@fault("drops-digits", "wording")
def drops_digits(text: str, format: Format, size: int) -> Chunks:
    """Removes what looks like a page number or a footnote's."""
    return with_texts(split_document(text, format, size), lambda chunk: re.sub(r" \d{1,3} ", " ", chunk))


@fault("drops-stop-words", "wording")
def drops_stop_words(text: str, format: Format, size: int) -> Chunks:
    """Removes a stop word that changes the meaning."""
    return split_document(re.sub(r"\bnot ", "", text), format, size)


@fault("lower-case", "wording", "html")
def lower_case(text: str, format: Format, size: int) -> Chunks:
    """Puts the text into lower case."""
    return split_document(text.lower(), format, size)


@fault("drops-repeats", "no-loss")
def drops_repeats(text: str, format: Format, size: int) -> Chunks:
    """Keeps only the first of the paragraphs that are alike."""
    return split_document("\n\n".join(dict.fromkeys(text.split("\n\n"))), format, size)


@fault("reads-the-start", "no-loss")
def reads_the_start(text: str, format: Format, size: int) -> Chunks:
    """Loses all past 50,000 characters."""
    return split_document(text[:50_000], format, size)


@fault("each-chunk-twice", "repetition", "json")
def each_chunk_twice(text: str, format: Format, size: int) -> Chunks:
    """Adds each chunk in two places of its loop."""
    return [chunk for chunk in split_document(text, format, size) for _ in range(2)]


@fault("keeps-its-buffer", "repetition")
def keeps_its_buffer(text: str, format: Format, size: int) -> list[str]:
    """Does not empty its buffer after a section."""
    return list(accumulate(f"{chunk.text}\n\n" for chunk in split_document(text, format, len(text) + 1)))


@fault("parents-and-children", "repetition", "html")
def parents_and_children(text: str, format: Format, size: int) -> Chunks:
    """Takes the text of a quote, and then again that of each paragraph in it."""
    return split_document(re.sub(r"(?s)<blockquote>(.*?)</blockquote>", r"\g<0>\1", text), format, size)


@fault("ring-of-paragraphs", "no-loss", "html")
def ring_of_paragraphs(text: str, format: Format, size: int) -> Chunks:
    """Sets paragraphs aside in 32 slots, and reads a later one from the slot of an earlier one."""
    first, numbers = re.findall(r"(?s)<p>.*?</p>", text)[:32], count()
    return split_document(re.sub(r"(?s)<p>.*?</p>", lambda _: first[next(numbers) % 32], text), format, size)
