"""A chunking finding as a grid: the text is cut wherever a chunk starts or ends, and each chunk is a row under it."""

import re
from dataclasses import dataclass
from itertools import groupby, pairwise

from conformance.contracts.chunking import Chunk, ChunkerCaps
from conformance.contracts.values import JsonObject, Value
from conformance.engine import codec
from conformance.engine.display import visible
from conformance.engine.errors import UsageError
from conformance.engine.results import Finding
from conformance.suites.chunking.case import Outcome, Split
from conformance.suites.chunking.ruler import UNIT_NAMES, without_blanks
from conformance.suites.chunking.spans import Span, spans
from conformance.suites.chunking.trace import Chunks

_SHOWN_ROWS = 12
# The characters kept at each end of a long piece.
_EDGE = 8


class _Observed(Value):
    count: int
    chunks: tuple[Chunk, ...]
    tokens: tuple[int, ...] = ()
    cleaned: str | None = None
    cleaned_by: str | None = None


@dataclass(frozen=True)
class Piece:
    start: int
    end: int
    # once, overlap, gap, trimmed, or unknown where the report does not hold the chunks.
    kind: str
    # Runs of text, each with whether it stands in for something else.
    runs: list[tuple[str, bool]]


@dataclass(frozen=True)
class Row:
    index: int
    chunk: Chunk
    span: Span
    tokens: int | None = None


@dataclass(frozen=True)
class Drawing:
    pieces: list[Piece]
    rows: list[Row]
    count: int
    # The unit of the chunks' offsets, if they have any.
    unit: str | None


def drawing(finding: Finding, capabilities: JsonObject) -> Drawing | None:
    """None if there are no chunks to draw, as after a crash or a refusal."""
    try:
        case = codec.decode(finding.input, Split, "input")
        seen = codec.decode(finding.observed, _Observed, "observed")
        caps = codec.decode(ChunkerCaps.implied(capabilities), ChunkerCaps, "capabilities")
    except UsageError:
        return None
    case = case if seen.cleaned is None else Split(seen.cleaned, case.size, case.overlap)
    outcome = Outcome(seen.chunks)
    trace = Chunks(Split(case.text, case.size, max(0, case.overlap)), caps, outcome, outcome)
    tokens = dict(enumerate(seen.tokens))
    rows = [Row(index, seen.chunks[index], span, tokens.get(index)) for index, span in enumerate(spans(trace))]
    placed = [row.span for row in rows if row.span.start < row.span.end]
    known = len(case.text) if seen.count <= len(rows) else max((span.end for span in placed), default=0)

    def piece(start: int, end: int) -> Piece:
        text = case.text[start:end]
        depth = sum(span.start <= start and end <= span.end for span in placed)
        spared = caps.whitespace == "trimmed" and not without_blanks(text)
        bare = "unknown" if start >= known else "trimmed" if spared else "gap"
        return Piece(start, end, "overlap" if depth > 1 else "once" if depth else bare, _runs(text))

    cuts = {0, len(case.text), *(edge for span in placed for edge in (span.start, span.end))}
    pieces = [piece(start, end) for start, end in pairwise(sorted(cuts))]
    first = max(0, min(_focus(finding, rows, pieces) - 2, len(rows) - _SHOWN_ROWS))
    shown = rows[first : first + _SHOWN_ROWS]
    if drawn := [row.span for row in shown if row.span.start < row.span.end]:
        low = min(span.start for span in drawn) if first else 0
        high = max(span.end for span in drawn) if shown[-1] is not rows[-1] else len(case.text)
        pieces = [each for each in pieces if low <= each.start and each.end <= high]
    unit = UNIT_NAMES[caps.offset_unit] if any(chunk.start is not None for chunk in seen.chunks) else None
    return Drawing(pieces, shown, seen.count, unit)


def _focus(finding: Finding, rows: list[Row], pieces: list[Piece]) -> int:
    """The chunk to keep in view: the one that the message names, or the first with a fault or after a gap."""
    if named := re.match(r"chunks? (\d{1,9})\b", finding.message):
        return int(named[1])
    gap = next((piece.end for piece in pieces if piece.kind == "gap"), None)
    suspects = (row.index for row in rows if row.span.fault or row.span.start == gap)
    return next(suspects, 0 if gap is None else len(rows))


def _runs(text: str) -> list[tuple[str, bool]]:
    if len(text) > 4 * _EDGE:
        return [*_runs(text[:_EDGE]), (f"…{len(text) - 2 * _EDGE:,} more…", True), *_runs(text[-_EDGE:])]
    return [
        (visible("".join(run)).replace(" ", "␣"), hidden)
        for hidden, run in groupby(text, lambda character: character == " " or visible(character) != character)
    ]
