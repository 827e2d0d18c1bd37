"""The rules for headings."""

from collections import defaultdict
from collections.abc import Sequence

from conformance.contracts.documents import DocumentCaps
from conformance.engine.check import Violation, check
from conformance.engine.display import show
from conformance.suites.documents.case import Document
from conformance.suites.documents.checks import PLACES, first_stray, losses, no_fused_words, no_loss
from conformance.suites.documents.outline import Outline, Path
from conformance.suites.documents.situations import BARE, HEADINGS_GIVEN, NESTED, PREAMBLE, for_each_format
from conformance.suites.documents.trace import Passages

Words = tuple[str, ...]


@for_each_format(NESTED)
@check("documents.real-headings", after=no_fused_words, claimed_by=HEADINGS_GIVEN)
def real_headings(case: Document, trace: Passages, caps: DocumentCaps) -> None:
    """No word is a heading that the document does not make one, and a heading keeps its words."""
    outline, seen = trace.outline, set()
    by_first: dict[str, list[int]] = defaultdict(list)
    for number, title in enumerate(outline.titles):
        by_first[title.words[0] if title.words else ""].append(number)
    for number, headings in enumerate(_given(trace)):
        for text, words in headings:
            if words in seen or any(_is(words, each, trace) for word in words for each in by_first.get(word, ())):
                seen.add(words)
                continue
            places = {word.text: word.place for word in outline.words if word.text in words}
            titled = {word for title in outline.titles for word in title.words}
            if stray := next((word for word in words if word in outline.known and word not in titled), None):
                place = places.get(stray, "hidden")
                source = PLACES.get(place, "a comment or other markup")
                raise Violation(f"{show(stray)} is from {source}, not a heading; {trace.chunk(number)}", place)
            raise Violation(f"the document has no heading {show(text, 80)}; {trace.chunk(number)}", "altered")


@for_each_format(NESTED)
@check("documents.heading-path", after=(real_headings, no_loss), claimed_by=HEADINGS_GIVEN)
def heading_path(case: Document, trace: Passages, caps: DocumentCaps) -> None:
    """A chunk's headings are those above its words, outermost first. One that is in its text may be left out."""
    outline, found = trace.outline, trace.found
    if not any(given := _given(trace)):
        return
    for number, headings in enumerate(given):
        paths = {above: index for index in found.fresh[number] if (above := outline.words[index].above) is not None}
        for path, index in paths.items():
            rest = (each for each, _ in path)
            for text, words in headings:
                if not any(_is(words, each, trace) for each in rest):
                    # Of two headings with one title, only one may be above it.
                    due = sum(_is(words, each, trace) for each, _ in path)
                    kind = "disorder" if due >= sum(words == other for _, other in headings) else "not-above"
                    fault = "is out of place" if kind == "disorder" else "is not above it"
                    raise Violation(
                        f"{_under(index, outline)}, so {show(text, 60)} {fault}; {trace.chunk(number)}", kind
                    )
        for each in _shared(number, trace) if paths else ():
            title = outline.titles[each].words
            if not any(_is(words, each, trace) for words in found.headings[number]) and not _shows(number, each, trace):
                under = _under(next(iter(paths.values())), outline)
                raise Violation(f"{under}, but {show(' '.join(title))} is missing; {trace.chunk(number)}", "missing")


@for_each_format(BARE)
@check("documents.empty-sections", level="should", after=no_fused_words)
def empty_sections(case: Document, trace: Passages, caps: DocumentCaps) -> None:
    """A heading with nothing under it survives."""
    given = trace.found.in_headings.union(word for word, _ in trace.found.stream)
    for word in trace.outline.words if trace.has_words else ():
        if word.place == "heading" and word.heading is not None and word.text not in given:
            # Another loss explains it in this case, but not in all, so this check does not come after that one.
            if losses(trace)[0]:
                return
            title = " ".join(trace.outline.titles[word.heading].words)
            only = "" if trace.outline.filled or trace.chunks else "the document has only headings, and "
            lost = f"{show(word.text)} is lost with the heading {show(title)}"
            raise Violation(f"{lost}; {only}{trace.listed()}", "lost")


@for_each_format(PREAMBLE)
@check("documents.no-placeholder", level="should", after=real_headings, claimed_by=HEADINGS_GIVEN)
def no_placeholder(case: Document, trace: Passages, caps: DocumentCaps) -> None:
    """Text under no heading is given no stand-in for one. A title that is on every chunk, such as a file's name, is
    no stand-in."""
    outline, found = trace.outline, trace.found
    # Every title on a chunk that has a real heading.
    elsewhere = {text for number, real in enumerate(_given(trace)) if real for text in trace.chunks[number].headings}
    for number, chunk in enumerate(trace.chunks if elsewhere else ()):
        if not found.anchors[number] or any(outline.words[index].above != () for index in found.anchors[number]):
            continue
        for text, words in zip(chunk.headings, found.headings[number], strict=True):
            # What comes from a page's title, or from front matter, is not made up.
            if words and outline.known.isdisjoint(words) and text not in elsewhere:
                raise Violation(f"the document has no heading {show(text, 80)}; {trace.chunk(number)}", "made-up")


def _given(trace: Passages) -> list[list[tuple[str, Words]]]:
    """Each chunk's headings, without the titles that are not from the content, such as a file's name."""
    outline, found = trace.outline, trace.found
    own = (outline.content if outline.dealt is None else outline.dealt) - outline.aside
    # In a user's text, the words of such a title may occur by chance. It is on every chunk.
    firsts = {headings[0] if headings else None for headings in found.headings}
    titles = {title.words for title in outline.titles}
    added = firsts - titles if outline.dealt is None and len(firsts) == 1 else set()
    return [
        [pair for pair in zip(chunk.headings, words, strict=True) if pair[1] not in added and own.intersection(pair[1])]
        for chunk, words in zip(trace.chunks, found.headings, strict=False)
    ]


def _is(words: Words, heading: int, trace: Passages) -> bool:
    """Markup may come with a title, and so may the rest of a definition's first line."""
    outline = trace.outline
    title = outline.titles[heading].words
    if outline.dealt is None or trace.case.format == "python":
        return first_stray(title, words) is None
    return title == tuple(word for word in words if word in outline.dealt)


def _shows(chunk: int, heading: int, trace: Passages) -> bool:
    return trace.found.sets[chunk].issuperset(trace.outline.titles[heading].words)


def _shared(chunk: int, trace: Passages) -> Sequence[int]:
    """The headings that are surely above all of a chunk."""
    outline = trace.outline
    paths: set[Path] = {outline.words[index].above or () for index in trace.found.anchors[chunk]}
    last = max((each for path in paths for each, _ in path), default=-1)
    # A chunk may reach into the next section with its heading, or a piece of that.
    if last + 1 < len(outline.titles):
        following, words = outline.titles[last + 1].words, trace.found.words[chunk]
        if following and (following[0] in words or following[0].startswith(words[-1])):
            return ()
    # It may start in the section before, with words that place nothing.
    unplaced = outline.dealt is None and last >= 0 and _shows(chunk, last, trace)
    if unplaced or not outline.repeated.isdisjoint(trace.found.sets[chunk]):
        return ()
    return sorted(set.intersection(*({each for each, sure in path if sure} for path in paths)))


def _under(index: int, outline: Outline) -> str:
    word = outline.words[index]
    titles = [" ".join(outline.titles[each].words) for each, _ in word.above or ()]
    return f"{show(word.text)} is under {show(titles) if titles else 'no heading'}"
