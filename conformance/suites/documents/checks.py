"""The rules for what the chunks hold. Those for headings, sizes, layout and the like have modules of their own."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import TypeVar

from conformance.contracts.documents import DocumentCaps, Rewrite
from conformance.engine.check import Violation, check
from conformance.engine.display import show
from conformance.suites.documents.case import Document
from conformance.suites.documents.outline import Outline, Word
from conformance.suites.documents.rewriting import Rewrites, advice, excuse, folded, required
from conformance.suites.documents.situations import CONTENT, WORDS, for_each_format
from conformance.suites.documents.trace import Passages, shown
from conformance.suites.documents.words import WORD

T = TypeVar("T")
PLACES = {"text": "the text", "heading": "a heading", "code": "code", "unclosed-fence": "a fence that is not closed"}


@for_each_format(CONTENT)
@check("documents.isolation")
def isolation(case: Document, trace: Passages, caps: DocumentCaps) -> None:
    """No word of another document appears."""
    for number, chunk in enumerate(trace.again):
        for word in WORD.findall(" ".join((chunk.text, *chunk.headings))):
            # A user's text may have the word itself, also as a piece of a longer one.
            if word in trace.foreign and word not in trace.outline.text:
                raise Violation(
                    f"{show(word)} is from the document that was split before; chunk {number} is {shown(chunk)}",
                    "text" if word in chunk.text else "headings",
                )


@for_each_format(CONTENT)
@check("documents.deterministic", after=isolation)
def deterministic(case: Document, trace: Passages, caps: DocumentCaps) -> None:
    """The same call gives the same chunks."""
    for number, (first, second) in enumerate(zip(trace.chunks, trace.again, strict=False)):
        if first != second:
            raise Violation(f"chunk {number} was {shown(first)}, and then {shown(second)}", "differs")
    if len(trace.chunks) != len(trace.again):
        raise Violation(f"there were {len(trace.chunks)} chunks, and then {len(trace.again)}", "differs")


@for_each_format(WORDS)
@check("documents.no-fused-words", after=deterministic)
def no_fused_words(case: Document, trace: Passages, caps: DocumentCaps) -> None:
    """Two words are not fused into one."""
    for each in trace.found.fusions:
        words = f"{show(each.first)} and {show(each.second)} became {show(each.text, 80)}"
        raise Violation(f"{words}; {trace.chunk(each.chunk)}", each.gap)


@for_each_format(WORDS)
@check("documents.no-loss", after=no_fused_words)
def no_loss(case: Document, trace: Passages, caps: DocumentCaps) -> None:
    """Every word of the content is in some chunk's text or headings. A word may be cut where a chunk ends."""
    if not trace.has_words:
        return
    outline, (lost, given, wanted) = trace.outline, losses(trace)
    for index, other, number in _replaced(lost, given, trace):
        raise Violation(f"{named(index, outline)} is replaced by {show(other)}; {trace.chunk(number)}", "replaced")
    if lost:
        index = next((index for index in lost if not given[outline.words[index].text]), lost[0])
        word = outline.words[index]
        fate = f"is in the chunks {given[word.text]} of {wanted[word.text]} times" if given[word.text] else "is lost"
        meant = advice(caps.rewrites, "repeats" if given[word.text] else _rewriting(lost, trace))
        raise Violation(f"{named(index, outline)} {fate}; {trace.listed()}{meant}", word.place)


@for_each_format(WORDS)
@check("documents.order", after=no_loss)
def order(case: Document, trace: Passages, caps: DocumentCaps) -> None:
    """Words keep their order. A repeated heading or an overlap is no disorder."""
    outline, found = trace.outline, trace.found
    titles = Counter(title.words for title in outline.titles)
    wanted = [
        word.text
        for word in outline.words
        if word.text not in found.in_headings
        and _due(word, outline)
        and (word.heading is None or titles[outline.titles[word.heading].words] == 1)
    ]
    if "repeats" in caps.rewrites:
        wanted = [word for word in wanted if word in outline.unique]
    if not trace.has_words or (stray := first_stray(wanted, (word for word, _ in found.stream))) is None:
        return
    if outline.dealt is None:
        if first_stray(wanted, outline.written) is not None:  # the parser itself moved words, as out of a table
            return
        # Where words repeat, the search goes astray before it fails. Unique words show the place.
        for number, anchors in enumerate(found.anchors):
            for early, late in pairwise(anchors):
                if late < early:
                    moved = f"{named(late, outline)} comes after {show(outline.words[early].text)}"
                    raise Violation(f"{moved}; {trace.chunk(number)}", "moved")
    number = next(number for word, number in found.stream if word == wanted[stray])
    where = (
        trace.chunk(number) if outline.dealt else f"the document has {show(' '.join(wanted[stray - 1 : stray + 5]))}"
    )
    raise Violation(f"{show(wanted[stray])} comes before {show(wanted[stray - 1])}, not after it; {where}", "moved")


def losses(trace: Passages) -> tuple[list[int], Counter[str], Counter[str]]:
    """The places of the lost words, and how often each word is given and is wanted."""
    outline, found = trace.outline, trace.found
    given = Counter(word for word, _ in found.stream)
    # Sections of one title may be joined, so a heading's words are not counted.
    wanted = Counter(word.text for word in outline.words if word.place != "heading")
    if "repeats" in outline.caps.rewrites:
        wanted = Counter(wanted.keys())
    lost = [
        index
        for index, word in enumerate(outline.words)
        if word.text not in found.in_headings and given[word.text] < max(1, wanted[word.text]) and _due(word, outline)
    ]
    return lost, given, wanted


def first_stray(wanted: Sequence[T], given: Iterable[T]) -> int | None:
    """The first place in `wanted` that keeps it from being a subsequence."""
    rest = iter(given)
    return next((index for index, each in enumerate(wanted) if each not in rest), None)


def named(index: int, outline: Outline) -> str:
    """A word and its place. In a user's text, its neighbours help to find it."""
    word = outline.words[index]
    around = " ".join(each.text for each in outline.words[max(0, index - 3) : index + 4])
    return f"{show(word.text, 60)}, from {PLACES[word.place]}{'' if outline.dealt else f' at {show(around, 80)}'},"


def _replaced(lost: list[int], given: Counter[str], trace: Passages) -> Iterator[tuple[int, str, int]]:
    """Each lost word whose place in a chunk is taken by a spare copy of another. A plain loss has another cause."""
    outline = trace.outline
    if not lost or outline.dealt is None:
        return
    spare = {word.text for word in outline.words if word.place != "heading" and given[word.text] > 1}
    spare -= outline.repeated
    follows: dict[str, tuple[str, int]] = {}
    for number, words in enumerate(trace.found.words):
        follows |= {first: (second, number) for first, second in pairwise(words) if second in spare}
    # Only a word that the document has once marks a place.
    for index in (index for index in lost if index and outline.words[index - 1].text in outline.unique):
        # A later word may have moved up into the gap, and be spare only as an overlap.
        if (taken := follows.get(outline.words[index - 1].text)) and outline.unique.get(taken[0], index) < index:
            yield index, *taken


def _rewriting(lost: list[int], trace: Passages) -> Rewrite | None:
    """The one that accounts for all of the lost words."""
    text = "\n".join("\n".join((*chunk.headings, chunk.text)) for chunk in trace.chunks)
    words = " ".join(trace.outline.words[index].text for index in lost)

    def lawful(rewrites: Rewrites) -> bool:
        return set(WORD.findall(folded(text, rewrites))).issuperset(required(words, rewrites).split())

    found = excuse(trace.outline.caps.rewrites, lawful)
    return None if found == "words" else found


def _due(word: Word, outline: Outline) -> bool:
    """A heading with nothing under it has a rule of its own."""
    return word.place != "heading" or word.heading in outline.filled
