"""What a case exercised. Most situations are needed once for each format that the subject claims."""

from collections.abc import Callable, Iterator
from dataclasses import fields, replace
from itertools import groupby
from typing import Any

from conformance.engine.check import AnyCheck, Check
from conformance.engine.suite import REFUSED
from conformance.suites.documents.trace import Passages

NAMES = {"markdown": "Markdown", "html": "HTML", "json": "JSON", "python": "Python"}
HEADINGS_GIVEN = "a chunk had headings"
LARGE_BLOCK = "a block was larger than the size"
# From this size on, what a splitter keeps in reserve does not explain small chunks.
ROOMY_SIZE = 200


def _each(what: str, *formats: str) -> dict[str, str]:
    return {format: f"{NAMES[format]} {what}" for format in formats}


CONTENT = _each("had several words or values", *NAMES)
WORDS = _each("had several blocks", "markdown", "html", "python")
LARGE = _each("was larger than the size", *NAMES)
NESTED = _each("had a heading under another", "markdown", "html", "python")
BARE = _each("had a heading with nothing under it", "markdown", "html")
PREAMBLE = _each("had text before its first heading", "markdown", "html")
INDENTED = _each("had an indented line of code", "markdown", "html", "python")
FITTING = _each("was larger than the size, and had a code block or row that was not", "markdown", "html", "python")
FALSY = _each("had an empty or falsy value", "json")
PHRASED = _each("had real words or numbers", "markdown", "html", "python")
ROOMY = _each(f"was split at a size of {ROOMY_SIZE} or more, and was larger", "markdown", "html")
_FORMAT_OF = {
    situation: format
    for each in (CONTENT, WORDS, LARGE, NESTED, BARE, PREAMBLE, INDENTED, FITTING, FALSY, PHRASED, ROOMY)
    for format, situation in each.items()
}


class _ByFormat(Check[Any, Any, Any]):
    def needed(self, caps: Any) -> tuple[str, ...]:
        return tuple(situation for situation in self.needs if _FORMAT_OF[situation] in caps.formats)


def for_each_format(situations: dict[str, str]) -> Callable[[AnyCheck], AnyCheck]:
    """Decorates a check. It is claimed if one of these formats is, and needs the situation in each that is."""

    def decorate(check: AnyCheck) -> AnyCheck:
        def claimed(caps: Any) -> bool:
            return check.claimed(caps) and not situations.keys().isdisjoint(caps.formats)

        settings = {field.name: getattr(check, field.name) for field in fields(check)}
        return replace(_ByFormat(**settings), needs=tuple(situations.values()), claimed=claimed)

    return decorate


def arisen(trace: Passages) -> Iterator[str]:
    if trace.refusal is not None:
        yield REFUSED
        return
    if any(chunk.headings for chunk in trace.chunks):
        yield HEADINGS_GIVEN
    yield from trace.batch.situations()
    outline, size = trace.outline, trace.case.size
    large = trace.measure(outline.text) > size
    blocks = groupby((word for word in outline.words if word.piece is not None), lambda word: word.piece)
    if large and any(trace.measure(" ".join(word.text for word in words)) > size for _, words in blocks):
        yield LARGE_BLOCK
    for situations, holds in (
        (CONTENT, len(outline.words) + len(trace.wanted_leaves) > 1),
        (WORDS, len({word.piece for word in outline.words}) > 1),
        (LARGE, large),
        (ROOMY, large and size >= ROOMY_SIZE),
        (PHRASED, bool(outline.phrases)),
        (NESTED, any(len(word.above or ()) > 1 for word in outline.words)),
        (BARE, len(outline.filled) < len(outline.titles)),
        (PREAMBLE, bool(outline.titles) and any(word.above == () for word in outline.words[:1])),
        (INDENTED, any(line.indent and not line.opens for line in outline.lines)),
        (
            FITTING,
            large and any(len(unit.words) > 1 and 2 * trace.measure(unit.source) <= size for unit in outline.units),
        ),
        (FALSY, any(not pair.value for pair, _ in trace.wanted_leaves)),
    ):
        if holds and trace.case.format in situations:
            yield situations[trace.case.format]
