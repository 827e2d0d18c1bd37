"""Each option has its effect. The bounds are wide, so that any way of choosing the cuts meets them."""

from collections.abc import Iterator
from statistics import median_high

from conformance.contracts.chunking import ChunkerCaps, SizeUnit
from conformance.engine.check import Violation, check
from conformance.engine.display import plural
from conformance.suites.chunking.case import Split
from conformance.suites.chunking.checks import SPLIT, no_loss, overlap_bound, size_bound, stateless
from conformance.suites.chunking.ruler import UNIT_NAMES
from conformance.suites.chunking.trace import Chunks

LARGE = "the size was 100 or more"
SHORT_WORDS = "plain text had pieces far shorter than the size"
WIDE_OVERLAP = "plain text had pieces far shorter than the overlap"
# A chunker that halves a text until it fits makes chunks of half the size.
_FILLED, _SHARED = 0.45, 0.55
# Tokens that are counted word by word come to far more than those of the joined text.
_OF_TOKENS = 0.3
# A text that takes up less of the size than this needs no cut.
_FITS = 0.75


@check("chunking.sound-options", needs=LARGE, after=stateless, claimed=lambda caps: caps.options == "all")
def sound_options(case: Split, trace: Chunks, caps: ChunkerCaps) -> None:
    """Every size from `min_size` on is accepted, with every overlap below it, unless `options=some`."""
    room = case.size - trace.special
    if trace.outcome.refusal and not trace.outcome.excused and room >= caps.min_size and case.overlap < room:
        raise Violation(f"size {case.size} with overlap {case.overlap} was refused: {trace.outcome.reason}", "refused")


@check(
    "chunking.size-effect",
    needs=SHORT_WORDS,
    after=(no_loss, size_bound),
    claimed=lambda caps: caps.packing != "any" and caps.ranges != "a3s-lines",
)
def size_effect(case: Split, trace: Chunks, caps: ChunkerCaps) -> None:
    """In plain prose, chunks use the size: most are about half full or more, and a text that fits easily is not cut."""
    if not (least := _least_size(trace)):
        return
    unit, sizes = caps.size_unit, [trace.bare(text, caps.size_unit) for text in trace.texts]
    whole = trace.bare(trace.case.text, unit)
    # The last chunks hold what is left over.
    usual = median_high(sizes[:-2] or [max(sizes)])
    fits = not trace.overlap and unit != "token" and whole + 2 * _piece(trace, unit) <= _FITS * case.size
    if len(sizes) > 1 and max(sizes) < whole and (usual < least or fits):
        have = plural(usual, UNIT_NAMES[unit])
        raise Violation(f"it made {len(sizes)} chunks of about {have}, though {case.size} would fit", "too-short")


@check(
    "chunking.overlap-effect",
    needs=(SPLIT, WIDE_OVERLAP),
    after=(overlap_bound, size_effect),
    claimed=lambda caps: caps.overlap not in ("at_most", "none"),
)
def overlap_effect(case: Split, trace: Chunks, caps: ChunkerCaps) -> None:
    """In plain prose, most neighbours share about half of the overlap or more, unless `overlap=at_most` or `none`."""
    if not (least := _least_overlap(trace)):
        return
    # The last chunk may be shorter than the overlap.
    shared = [trace.bare(text, caps.overlap_unit) for text in trace.shared[:-1]]
    if len(shared) > 1 and (usual := median_high(shared)) < least:
        have = f"about {plural(usual, UNIT_NAMES[caps.overlap_unit])}" if usual else "nothing"
        raise Violation(f"neighbours share {have}, though the overlap is {case.overlap}", "too-little")


def situations(case: Split, trace: Chunks) -> Iterator[str]:
    if case.size >= 100 and not case.bad_options(trace.caps):
        yield LARGE
    if _least_size(trace) and trace.bare(trace.case.text, trace.caps.size_unit) > _FILLED * case.size:
        yield SHORT_WORDS
    # A soft chunker may find nowhere to cut.
    if _least_overlap(trace) and (len(trace.shared) > 2 or trace.caps.size == "soft"):
        yield WIDE_OVERLAP


def _least_size(trace: Chunks) -> float:
    caps = trace.caps
    # It may give each sentence, line or paragraph its own chunk.
    apart = caps.pieces not in ("any", "word") and caps.packing != "greedy" and len(trace.longest_pieces) > 1
    return 0 if apart else _least(trace, trace.case.size - trace.special, caps.size_unit, _FILLED)


def _least_overlap(trace: Chunks) -> float:
    return _least(trace, trace.overlap, trace.caps.overlap_unit, _SHARED)


def _least(trace: Chunks, asked: int, unit: SizeUnit, share: float) -> float:
    """What is due after a piece is lost at each end, or 0 if the case cannot tell."""
    # Some chunkers make their overlap of smaller chunks, which then cannot be joined to the full size.
    if not (trace.longest_pieces and any(trace.texts)) or trace.overlap > trace.case.size // 2 + 1:
        return 0
    return max(0, asked * (_OF_TOKENS if unit == "token" else share) - 2 * _piece(trace, unit))


def _piece(trace: Chunks, unit: SizeUnit) -> int:
    return max(trace.bare(piece, unit) for piece in trace.longest_pieces)


RULES = (sound_options, size_effect, overlap_effect)
