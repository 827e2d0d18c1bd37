"""Where each chunk of a finding lies on its text: at its offsets if it has them, or else where it fits."""

from dataclasses import dataclass, replace

from conformance.contracts.chunking import Chunk
from conformance.engine.display import plural, show
from conformance.suites.chunking.placement import place
from conformance.suites.chunking.ruler import UNIT_NAMES
from conformance.suites.chunking.trace import Chunks


@dataclass(frozen=True)
class Span:
    """In code points. A chunk that has no place is an empty span with a fault."""

    start: int = 0
    end: int = 0
    fault: str = ""


def spans(trace: Chunks) -> list[Span]:
    chunks = trace.outcome.chunks
    texts = [chunk.text or "" for chunk in chunks]
    placed = [] if all(chunk.start is not None for chunk in chunks) else _placed(trace, texts)
    return [placed[index] if chunk.start is None else _at_offsets(trace, chunk) for index, chunk in enumerate(chunks)]


def _at_offsets(trace: Chunks, chunk: Chunk) -> Span:
    unit, text = trace.caps.offset_unit, trace.case.text
    ruler = trace.ruler(unit)
    own = chunk.text.strip() if chunk.text and unit == "word" else chunk.text
    start = ruler.position(chunk.start or 0)
    end = start + len(own or "") if chunk.end is None else ruler.position(chunk.end, end=True)
    end = max(start, min(end, len(text)))
    offsets = [offset for offset in (chunk.start, chunk.end) if offset is not None]
    faults = {
        f"the offsets are outside the text's {plural(ruler.total, UNIT_NAMES[unit])}": any(
            not 0 <= offset <= ruler.total for offset in offsets
        ),
        "it ends before it starts": offsets != sorted(offsets),
        "an offset is inside a character": any(map(ruler.inside_character, offsets)),
        f"its own text is {show(chunk.text, 80)}": own is not None and own != text[start:end],
    }
    return Span(start, end, "; ".join(fault for fault, found in faults.items() if found))


def _placed(trace: Chunks, texts: list[str]) -> list[Span]:
    """The checks' own placement comes first, so that text which repeats is not drawn with a false gap."""
    filled = [text for text in texts if text]
    for rules in (
        replace(trace.bounded, ends_advance=True),
        replace(trace.covering, ends_advance=True),
        trace.covering,
    ):
        if isinstance(found := place(trace.case.text, filled, rules), list):
            starts = iter(found)
            return [Span(start := next(starts), start + len(text)) if text else Span() for text in texts]
    return _nearest(trace, texts)


def _nearest(trace: Chunks, texts: list[str]) -> list[Span]:
    """No placement covers the text, so each chunk goes as near as it can to where it was due."""
    whole, found, last = trace.case.text, [], Span()
    for text in texts:
        due = max(last.start + bool(last.end), trace.bounded.earliest(last.start, last.end))
        if (start := whole.find(text, due)) < 0:
            start = whole.rfind(text)
        if start < 0 or not text:
            found.append(Span(fault=f"{show(text, 80)} is not in the text" if text else ""))
        else:
            found.append(last := Span(start, start + len(text), "it is out of order" if start < last.start else ""))
    return found
