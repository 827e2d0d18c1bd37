"""The rules for the size."""

import re
from collections.abc import Iterator
from itertools import pairwise

from conformance.contracts.documents import DocumentCaps
from conformance.engine.check import Violation, check
from conformance.engine.display import plural
from conformance.suites.documents.case import Document
from conformance.suites.documents.checks import deterministic, order
from conformance.suites.documents.situations import LARGE, ROOMY, ROOMY_SIZE, for_each_format
from conformance.suites.documents.trace import Passages

_UNITS = {"codepoint": "character", "utf16": "UTF-16 unit", "spaced": "word"}
_MEANT = "; if that is meant, declare --cap "


def _sized(caps: DocumentCaps) -> bool:
    return caps.document_size != "none"


@for_each_format(LARGE)
@check("documents.size-bound", after=deterministic, claimed=_sized)
def size_bound(case: Document, trace: Passages, caps: DocumentCaps) -> None:
    """No chunk's final text is over the size, but for one character or JSON leaf. A soft size excuses one block."""
    for number, chunk in enumerate(trace.chunks):
        size = trace.measure(chunk.text)
        if size > case.size and len(chunk.text) > 1 and not _excused(number, trace, caps.document_size):
            has = plural(size, _UNITS.get(caps.size_unit, caps.size_unit))
            divisible = ", and it holds several blocks" * (caps.document_size != "hard")
            over = f"a chunk has {has}; the limit is {case.size}{divisible}; {trace.chunk(number)}"
            raise Violation(over + _way_out(number, trace, caps), "over")


def _excused(number: int, trace: Passages, promise: str) -> bool:
    if trace.case.format == "json":
        paths = [pair.path for pair, _ in trace.given_leaves[number] or ()]
        # A soft size lets a list stay whole.
        lists = {path[: path.index(None)] if None in path else index for index, path in enumerate(paths)}
        return len(paths if promise == "hard" else lists) < 2
    words = (trace.outline.words[index] for index in sorted(trace.found.fresh[number]))
    borders = [
        pair for pair in pairwise(each for each in words if each.piece is not None) if pair[0].piece != pair[1].piece
    ]
    if promise != "paragraphs":
        return promise == "soft" and not borders
    # A blank line near a fence may be inside it.
    gaps = (_between(first.text, second.text, trace) for first, second in borders)
    return not any(re.search(r"\n\s*\n", gap) and not re.search("```|~~~", gap) for gap in gaps)


def _way_out(number: int, trace: Passages, caps: DocumentCaps) -> str:
    text, size = trace.chunks[number].text, trace.case.size
    # An empty text has only the tokens that are added to each.
    if caps.size_unit == "token" and trace.measure(text) - (special := trace.measure("")) <= size:
        fits = f"; it would fit without the {plural(special, 'special token')}"
        return fits + f"{_MEANT}special_tokens=false" * bool(caps.tokenizer)
    looser = ("soft", "paragraphs") if trace.case.format == "markdown" else ("soft",)
    promise = next((each for each in looser if _excused(number, trace, each)), "none")
    unit = ", or size_unit=word if it counts words" * (caps.size_unit == "codepoint" and len(text.split()) <= size)
    return f"{_MEANT}document_size={promise}{unit}"


@for_each_format(ROOMY)
@check("documents.size-used", after=(order, size_bound), claimed=_sized)
def size_used(case: Document, trace: Passages, caps: DocumentCaps) -> None:
    """The size has its effect: running text is not cut far below it, and a splitter cuts long paragraphs or joins
    short ones."""
    if trace.outline.dealt is None or case.format not in ROOMY or case.size < ROOMY_SIZE:
        return
    uncut = next((number for number in range(len(trace.chunks)) if _long_prose(number, trace)), None)
    needless = dict(_needless_cuts(trace))
    for number, gap in needless.items():
        small = f"chunks {number} and {number + 1} together fill at most half of the size, {case.size}"
        if gap == needless.get(number - 1) == " ":
            fault, kind = f"{small}, and are cut within a sentence", "small"
        elif uncut is not None and re.fullmatch(r"(\r?\n){2}|</p>\s*<p>", gap):
            fault, kind = f"{small}, while chunk {uncut} is twice as large and has several sentences", "ignored"
        else:
            continue
        raise Violation(f"{fault}; {trace.chunk(number)}{_MEANT}document_size=none", kind)


def _needless_cuts(trace: Passages) -> Iterator[tuple[int, str]]:
    """Each chunk of text that would fit twice over with the next, and what the source has at the cut."""
    words, anchors = trace.outline.words, trace.found.anchors
    for number, pair in enumerate(pairwise(trace.chunks)):
        if not anchors[number] or (end := max(anchors[number])) + 1 not in anchors[number + 1]:
            continue
        filled = sum(trace.measure("\n".join((*chunk.headings, chunk.text))) for chunk in pair)
        if words[end].place == words[end + 1].place == "text" and 2 * filled <= trace.case.size:
            yield number, _between(words[end].text, words[end + 1].text, trace)


def _long_prose(number: int, trace: Passages) -> bool:
    text = trace.chunks[number].text
    if trace.measure(text) <= 2 * trace.case.size:
        return False
    words = (trace.outline.words[index].text for index in trace.found.anchors[number])
    return any(second.istitle() and f"{first}. {second}" in text for first, second in pairwise(words))


def _between(first: str, second: str, trace: Passages) -> str:
    """The source between two words that it has once."""
    text = trace.outline.text
    start = text.find(first) + len(first)
    return text[start : max(start, text.find(second, start))]
