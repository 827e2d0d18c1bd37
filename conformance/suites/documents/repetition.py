"""The rule for text that comes more than once."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from conformance.contracts.documents import DocumentCaps
from conformance.engine.check import Violation, check
from conformance.engine.display import show
from conformance.suites.documents.case import Document
from conformance.suites.documents.checks import order
from conformance.suites.documents.heading_checks import real_headings
from conformance.suites.documents.json_checks import json_pairs
from conformance.suites.documents.situations import CONTENT, for_each_format
from conformance.suites.documents.trace import Passages

# A splitter's overlap is not declared, and may be fixed. At a small size, a word is then in many chunks.
_OVERLAP_WORDS = 100
_COPIES = 3

Fault = tuple[str, str, int]


@for_each_format(CONTENT)
@check("documents.repetition", after=(order, json_pairs, real_headings), claimed=lambda caps: caps.repetition != "any")
def repetition(case: Document, trace: Passages, caps: DocumentCaps) -> None:
    """Text is repeated only as an overlap: no chunk comes twice, goes back, or holds over 100 words that three chunks
    before it had."""
    held = _leaves(trace) if trace.has_pairs else _words(trace)
    for kind, fault, number in (*_twice(held, trace), *_piled_up(held), *_no_overlap(held, trace)):
        advice = "if that is meant, declare --cap repetition=any"
        raise Violation(f"{fault}; {trace.chunk(number)}; {advice}", kind)


def _words(trace: Passages) -> list[list[int]]:
    """The places of each chunk's words. A table's header may be repeated, and the first block may serve as a title."""
    words = trace.outline.words
    free = {index for unit in trace.outline.units if unit.kind == "table-row" for index in unit.words}
    return [
        sorted(index for index in anchors if index not in free and words[index].piece != words[0].piece)
        for anchors in trace.found.anchors
    ]


def _leaves(trace: Passages) -> list[list[int]]:
    counts = Counter(pair for pair, _ in trace.wanted_leaves)
    places = {pair: index for index, (pair, times) in enumerate(counts.items()) if times == 1}
    return [[places[pair] for pair, _ in leaves or () if pair in places] for leaves in trace.given_leaves]


def _twice(held: Sequence[list[int]], trace: Passages) -> Iterator[Fault]:
    """Two windows of a narrow step may be alike once trimmed, but others then have their words too."""
    holders: dict[int, list[int]] = defaultdict(list)
    for number, places in enumerate(held):
        for place in places if len(places) > 1 else ():
            holders[place].append(number)
    for first, *others in holders.values():
        if others and all(trace.chunks[other].text == trace.chunks[first].text for other in others):
            yield "twice", f"chunks {first} and {others[0]} have the same text", first
            return


def _piled_up(held: Sequence[list[int]]) -> Iterator[Fault]:
    seen = Counter[int]()
    for number, places in enumerate(held):
        if (stale := sum(seen[place] >= _COPIES for place in places)) > _OVERLAP_WORDS:
            yield "piled-up", f"{stale} words or values of a chunk were in {_COPIES} or more chunks before it", number
            return
        seen.update(places)


def _no_overlap(held: Sequence[list[int]], trace: Passages) -> Iterator[Fault]:
    """An overlap is the end of one chunk at the start of the next. Only generated words are sure enough to tell."""
    if trace.has_pairs or trace.outline.dealt is None:
        return
    words, numbers = trace.outline.words, [number for number, places in enumerate(held) if places]
    for number in numbers:
        counts = Counter(trace.found.words[number])
        for word in (words[place].text for place in held[number] if counts[words[place].text] > 1):
            yield "twice", f"{show(word)} is once in the document, but {counts[word]} times in one chunk", number
            return
    for before, number in pairwise(numbers):
        if held[number][-1] < held[before][-1]:
            again, reached = (show(words[held[each][-1]].text) for each in (number, before))
            yield "goes-back", f"{again} comes again, though chunk {before} had reached {reached}", number
            return
