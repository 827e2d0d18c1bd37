"""The rules for any chunker."""

import re
from dataclasses import replace
from itertools import pairwise, zip_longest

from conformance.contracts.chunking import ChunkerCaps
from conformance.engine.check import Violation, check
from conformance.engine.display import plural, show
from conformance.suites.chunking import kinds
from conformance.suites.chunking.case import Outcome, Split
from conformance.suites.chunking.counts import is_indivisible
from conformance.suites.chunking.placement import Constraints
from conformance.suites.chunking.ruler import UNIT_NAMES, length, without_blanks
from conformance.suites.chunking.trace import Chunks

SPLIT = "text was split"
REAL_SIZE = "text was split at a size of 100 or more"
UNIQUE = "text that never repeats was split"
WIDE_CUT = "a cut fell at a multi-byte character"
OVERLAP = "text was split with an overlap"
OFFSETS = "chunks carried offsets"
OTHER_CALL = "another call came between"
BAD_OPTIONS = "the options were bad"
HAS_CLEAN = "the subject had a clean(text)"
CLEANED_PROSE = "plain prose was cleaned"

_HALF_CHARACTER = re.compile("[\ud800-\udfff\ufffd]")
# Chunkers differ on where such a piece ends. All agree on these places.
_SURE_BREAKS = {
    "word": re.compile(r"\w \w"),
    "sentence": re.compile(r"\b[a-z]{4,}\. [A-Z][a-z]+ "),
    "line": re.compile(r"\w\.?\n+\w"),
    "paragraph": re.compile(r"\w\.?\n\n\w"),
}
_REWRITES = (
    "if it cleans the text first, put that step beside it as clean(text); "
    "if it rewrites text as Markdown, HTML and JSON splitters do, test it with the documents suite"
)


@check("chunking.deterministic", needs=SPLIT)
def deterministic(case: Split, trace: Chunks, caps: ChunkerCaps) -> None:
    """The same call gives the same chunks."""
    if trace.outcome != trace.again:
        raise Violation(
            f"the second call differs: {_difference(trace.outcome, trace.again)}",
            _differs_in(trace.outcome, trace.again),
        )


@check("chunking.stateless", needs=OTHER_CALL, after=deterministic)
def stateless(case: Split, trace: Chunks, caps: ChunkerCaps) -> None:
    """A call's chunks do not depend on the calls before it."""
    if trace.others and trace.others[0] != trace.others[1]:
        raise Violation(
            f"the other call changed after this one: {_difference(*trace.others)}", _differs_in(*trace.others)
        )


@check(
    "chunking.clean-keeps-prose",
    needs=CLEANED_PROSE,
    claimed_by=HAS_CLEAN,
    claimed=lambda caps: caps.cleaning == "usual",
)
def clean_keeps_prose(case: Split, trace: Chunks, caps: ChunkerCaps) -> None:
    """`clean` keeps at least half of plain prose, also between two tags or other marks, unless `cleaning=lossy`."""
    for kind, message in trace.losses or ():
        raise Violation(f"{message}; if that is meant, declare --cap cleaning=lossy", kind)


@check("chunking.whole-characters", needs=WIDE_CUT, after=stateless)
def whole_characters(case: Split, trace: Chunks, caps: ChunkerCaps) -> None:
    """No cut falls inside a code point."""
    for index, chunk in enumerate(trace.chunks):
        if chunk.text is None:
            if any(map(trace.ruler(caps.offset_unit).inside_character, (chunk.start or 0, chunk.end or 0))):
                raise Violation(
                    f"chunk {index}, {chunk.start} to {chunk.end}, begins or ends inside a character", "offset"
                )
        elif (half := _HALF_CHARACTER.search(chunk.text)) and (
            half[0] not in trace.case.text or _decoded(chunk.text, trace)
        ):
            raise Violation(f"chunk {index} holds part of a character: {show(chunk.text, 60)}", "text")


@check("chunking.verbatim", needs=SPLIT, after=whole_characters, hint=_REWRITES)
def verbatim(case: Split, trace: Chunks, caps: ChunkerCaps) -> None:
    """Every chunk is a piece of the text, unchanged."""
    if (
        not trace.sound
        and (index := trace.misfit(Constraints())) is not None
        and trace.texts[index] not in trace.case.text
    ):
        raise Violation(
            f"chunk {index} is not in {trace.named}: {show(trace.texts[index], 60)}", kinds.rewritten(trace)
        )


@check("chunking.order", needs=UNIQUE, after=verbatim)
def order(case: Split, trace: Chunks, caps: ChunkerCaps) -> None:
    """Chunks come in the order of the text."""
    if not trace.sound and (index := trace.misfit(Constraints())) is not None:
        raise Violation(f"chunk {index}, {show(trace.texts[index], 60)}, lies before an earlier chunk", "out-of-order")


@check("chunking.no-loss", needs=UNIQUE, after=order)
def no_loss(case: Split, trace: Chunks, caps: ChunkerCaps) -> None:
    """All of the text is in some chunk. Whitespace between chunks may go, unless `whitespace=preserved`."""
    if not trace.sound and (index := trace.misfit(trace.covering)) is not None:
        within = f"in {trace.named}, " * trace.was_dirty
        if not any(trace.texts):
            raise Violation(
                f"there are no chunks, but {trace.named}{',' * trace.was_dirty} is not empty", kinds.lost(trace)
            )
        raise Violation(
            f"{within}text next to chunk {index}, {show(trace.texts[index], 60)}, is in no chunk", kinds.lost(trace)
        )


@check("chunking.size-bound", needs=(SPLIT, REAL_SIZE), after=whole_characters)
def size_bound(case: Split, trace: Chunks, caps: ChunkerCaps) -> None:
    """No chunk is longer than the requested size. With `size=soft` it may be, if it holds no separator."""
    for index, text in enumerate(trace.texts):
        if (size := trace.size(text)) <= case.size or (
            caps.size_unit == "token" and is_indivisible(text, trace.counts)
        ):
            continue
        if caps.size == "hard" or _splittable(text, trace):
            excuse = "" if caps.size == "hard" else ", and it holds a separator"
            if caps.size_unit == "token" and size - trace.special <= case.size:
                excuse += f"; it would fit without the {plural(trace.special, 'special token')} added to every text"
            raise Violation(
                f"chunk {index} has {plural(size, UNIT_NAMES[caps.size_unit])}; the limit is {case.size}{excuse}",
                _excess(text, trace),
            )


@check("chunking.overlap-bound", needs=(SPLIT, OVERLAP), after=no_loss, unless={OVERLAP: ("overlap", "none")})
def overlap_bound(case: Split, trace: Chunks, caps: ChunkerCaps) -> None:
    """Neighbouring chunks share no more than the requested overlap, and nothing with `overlap=none`."""
    if not trace.sound and (index := trace.misfit(trace.bounded)) is not None:
        limit = plural(trace.overlap, UNIT_NAMES[caps.overlap_unit])
        raise Violation(
            f"chunk {index}, {show(trace.texts[index], 60)}, shares more than {limit} with a neighbour",
            "too-much" if trace.overlap else "unasked",
        )


@check(
    "chunking.overlap-exact",
    needs=OVERLAP,
    after=overlap_bound,
    claimed=lambda caps: caps.overlap == "exact",
)
def overlap_exact(case: Split, trace: Chunks, caps: ChunkerCaps) -> None:
    """With `overlap=exact`, neighbours share all of the overlap that whole characters and the text's end allow."""
    if trace.accepted and (index := trace.misfit(trace.exact)) is not None:
        wanted = plural(trace.overlap, UNIT_NAMES[caps.overlap_unit])
        raise Violation(
            f"chunk {index}, {show(trace.texts[index], 60)}, shares less than {wanted} with a neighbour", "too-little"
        )


@check("chunking.offsets-match", needs=OFFSETS, after=verbatim, claimed_by=OFFSETS)
def offsets_match(case: Split, trace: Chunks, caps: ChunkerCaps) -> None:
    """Where chunks carry offsets, each chunk is the text at its offsets."""
    if not trace.has_offsets:
        return
    ruler = trace.ruler(caps.offset_unit)
    for index, (chunk, text) in enumerate(zip(trace.chunks, trace.anchored, strict=True)):
        if chunk.start is None:
            raise Violation(f"chunk {index} has no start, though others have one", "missing")
        if not 0 <= chunk.start <= (chunk.start if chunk.end is None else chunk.end) <= ruler.total:
            span = f"starts at {chunk.start}" if chunk.end is None else f"is {chunk.start} to {chunk.end}"
            total = plural(ruler.total, UNIT_NAMES[caps.offset_unit])
            raise Violation(f"chunk {index} {span}, but the text has {total}", "out-of-range")
        start = ruler.position(chunk.start)
        if ruler.inside_character(chunk.start) or not trace.case.text.startswith(text, start):
            there, place = (
                show(trace.case.text[start : start + len(text)], 60),
                "cleaned text" if trace.was_dirty else "text",
            )
            raise Violation(f"chunk {index} is {show(text, 60)}, but the {place} at {chunk.start} is {there}", "start")
        if chunk.end is not None and chunk.end != (end := ruler.offset(start + len(text))):
            raise Violation(f"chunk {index} starts at {chunk.start} and so ends at {end}, not {chunk.end}", "end")


@check("chunking.offsets-cover", needs=OFFSETS, after=(offsets_match, overlap_bound), claimed_by=OFFSETS)
def offsets_cover(case: Split, trace: Chunks, caps: ChunkerCaps) -> None:
    """Taken at their offsets, the chunks cover the text, in order and within the overlap."""
    if not trace.has_offsets:
        return
    reach = 0
    for start, end in [*sorted(trace.spans), (len(trace.case.text), 0)]:
        if start > (covered := trace.covered(reach)):
            raise Violation(
                f"the offsets miss {show(trace.case.text[covered:start], 60)}, at character {covered}", "gap"
            )
        reach = max(reach, end)
    for (earlier, end), (start, _) in pairwise(trace.spans):
        if start < max(earlier, trace.bounded.earliest(earlier, end)):
            raise Violation(f"a chunk starts at character {start}, too early after {earlier} to {end}", "too-early")


@check(
    "chunking.count-lower-bound",
    needs=SPLIT,
    after=size_bound,
    claimed=lambda caps: caps.size == "hard" and caps.size_unit != "token",
)
def count_lower_bound(case: Split, trace: Chunks, caps: ChunkerCaps) -> None:
    """There are at least as many chunks as the text needs at this size."""
    if trace.accepted:
        kept = trace.case.text
        if caps.whitespace == "trimmed":
            kept = kept.replace("\ufeff", "") if caps.size_unit == "word" else without_blanks(kept)
        if len(trace.chunks) < (least := -(-length(kept, caps.size_unit, trace.word) // case.size)):
            raise Violation(f"it gave {plural(len(trace.chunks), 'chunk')}; the text needs at least {least}", "too-few")


@check(
    "chunking.count-upper-bound",
    needs=SPLIT,
    after=overlap_bound,
    claimed=lambda caps: caps.windows == "full",
)
def count_upper_bound(case: Split, trace: Chunks, caps: ChunkerCaps) -> None:
    """With `windows=full`, there are no more chunks than full windows would make."""
    most = start = end = 0
    while trace.accepted and end < len(trace.case.text):
        most, end = most + 1, trace.ruler(caps.size_unit).forward(start, case.size)
        start = max(start + 1, trace.ruler(caps.overlap_unit).back(end, trace.overlap))
    if len(trace.chunks) > max(1, most):
        raise Violation(f"there are {len(trace.chunks)} chunks; full windows make {most}", "too-many")


@check("chunking.no-empty-chunk", level="should", needs=SPLIT, after=offsets_match)
def no_empty_chunk(case: Split, trace: Chunks, caps: ChunkerCaps) -> None:
    """No chunk is empty."""
    if "" in trace.texts:
        raise Violation(
            f"chunk {trace.texts.index('')} is empty", "empty" if without_blanks(trace.case.text) else "blank-text"
        )


@check("chunking.no-repeated-chunk", level="should", needs=SPLIT, after=overlap_bound)
def no_repeated_chunk(case: Split, trace: Chunks, caps: ChunkerCaps) -> None:
    """Every chunk adds text to the one before it."""
    if not trace.sound and (index := trace.misfit(replace(trace.bounded, ends_advance=True))) is not None:
        raise Violation(
            f"a chunk lies wholly inside its neighbour, near chunk {index}, {show(trace.texts[index], 60)}", "repeated"
        )


@check("chunking.bad-options", level="should", needs=BAD_OPTIONS)
def bad_options(case: Split, trace: Chunks, caps: ChunkerCaps) -> None:
    """A size below 1, a negative overlap, and an overlap that is not below the size are refused promptly."""
    if (
        (bad := case.bad_options(caps))
        and without_blanks(trace.case.text)
        and trace.outcome.refusal is None
        and not caps.a3s
    ):
        count = plural(len(trace.outcome.chunks), "chunk")
        raise Violation(f"size {case.size} with overlap {case.overlap} was accepted, and gave {count}", bad)


@check("chunking.a3s-refusals", needs=(SPLIT, BAD_OPTIONS), after=stateless, claimed=lambda caps: caps.a3s)
def a3s_refusals(case: Split, trace: Chunks, caps: ChunkerCaps) -> None:
    """An A3S chunker refuses bad options, too many chunks and ends that stall, and nothing else."""
    if isinstance(trace.a3s_ranges, str):
        if trace.outcome.refusal is None:
            raise Violation(f"the call was accepted; A3S refuses it ({trace.a3s_ranges})", trace.a3s_ranges)
    elif trace.outcome.refusal:
        raise Violation(f"it raised {trace.outcome.refusal}; A3S accepts this call", "refused")


@check(
    "chunking.a3s-ranges", needs=SPLIT, after=(a3s_refusals, overlap_bound, size_bound), claimed=lambda caps: caps.a3s
)
def a3s_ranges(case: Split, trace: Chunks, caps: ChunkerCaps) -> None:
    """An A3S chunker gives exactly A3S's ranges, and so its chunk count."""
    if isinstance(ranges := trace.a3s_ranges, str):
        return
    wanted = [trace.case.text[start:end] for start, end in ranges]
    for index, (got, text) in enumerate(zip_longest(trace.texts, wanted)):
        if got != text:
            counts = f"{plural(len(trace.texts), 'chunk')}, wanted {len(wanted)}"
            raise Violation(f"chunk {index} is {show(got, 60)}; A3S gives {show(text, 60)} ({counts})", "text")
    if trace.has_offsets and trace.spans != ranges:
        got_span, span = next(pair for pair in zip(trace.spans, ranges, strict=True) if pair[0] != pair[1])
        raise Violation(f"a chunk is at characters {got_span}; A3S puts it at {span}", "offsets")


def _decoded(chunk: str, trace: Chunks) -> bool:
    """Tokens that end inside a character decode to U+FFFD. The text's own do not keep the chunks from fitting it."""
    if not trace.caps.tokens or "\ufffd" not in (chunk[0], chunk[-1]):
        return False
    return trace.gains_replacements or (chunk not in trace.case.text and chunk.strip("\ufffd") in trace.case.text)


def _excess(chunk: str, trace: Chunks) -> str:
    if trace.caps.size_unit != "token":
        return "too-long" if len(chunk.split()) > 1 else "unsplit-run"
    # A baseline that excuses the few tokens of a word that was trimmed must not excuse half as many again.
    return "far-too-long" if trace.size(chunk) > 1.5 * trace.case.size + 8 else "too-long"


def _splittable(text: str, trace: Chunks) -> bool:
    # What a chunk repeats of the one before may end in a separator.
    new = text[trace.repeated(text) :].strip()
    if not trace.caps.separators and trace.caps.pieces in _SURE_BREAKS:
        return bool(_SURE_BREAKS[trace.caps.pieces].search(new))
    if not trace.caps.separators:
        return length(new, "word", trace.word) > 1
    return any(separator in new[1:-1] for separator in trace.caps.separators)


def _differs_in(first: Outcome, second: Outcome) -> str:
    return "refusal" if first.refusal != second.refusal else "chunks"


def _difference(first: Outcome, second: Outcome) -> str:
    if first.refusal != second.refusal:
        return f"it raised {first.refusal or 'nothing'}, then {second.refusal or 'nothing'}"
    pairs = enumerate(zip_longest(first.chunks, second.chunks))
    index, (was, now) = next((index, pair) for index, pair in pairs if pair[0] != pair[1])
    old, new = (show(chunk and [chunk.text, chunk.start], 60) for chunk in (was, now))
    return f"chunk {index}'s text and start were {old}, then {new}"


RULES = (
    deterministic,
    stateless,
    clean_keeps_prose,
    whole_characters,
    verbatim,
    order,
    no_loss,
    size_bound,
    overlap_bound,
    overlap_exact,
    offsets_match,
    offsets_cover,
    count_lower_bound,
    count_upper_bound,
    no_empty_chunk,
    no_repeated_chunk,
    bad_options,
    a3s_refusals,
    a3s_ranges,
)
