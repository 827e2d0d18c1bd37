"""Run a case on a chunker."""

from dataclasses import replace
from functools import cache

import msgspec

from conformance.contracts.chunking import Chunker, ChunkerCaps
from conformance.contracts.values import Unavailable
from conformance.engine.calling import Raised
from conformance.engine.slips import BROKEN_CODE
from conformance.suites import batches
from conformance.suites.chunking import cleaning, counts, plain
from conformance.suites.chunking.case import Call, Outcome, Split
from conformance.suites.chunking.reading import split_chunks
from conformance.suites.chunking.ruler import length
from conformance.suites.chunking.trace import Chunks
from conformance.suites.tokens import Counter, token_counter

_PLAIN_TEXT = "Plain words in a row. More of them follow.\n\nThe next part is here.\n"


def run(chunker: Chunker, case: Split, caps: ChunkerCaps) -> Chunks:
    if not (cleaned := cleaning.cleaning(chunker, case, caps)):
        return _run(chunker, case, case.text, caps)
    given = case if cleaned.by_split else _cleaned(chunker, case, cleaned.text)
    trace = _run(chunker, given, cleaned.text, caps)
    losses = cleaning.losses(chunker, case.text) if plain.is_plain(case.text) else None
    return replace(trace, cleaning=cleaned, was_dirty=cleaned.text != case.text, losses=losses)


def _cleaned(chunker: Chunker, case: Split, text: str) -> Split:
    other = case.other and msgspec.structs.replace(case.other, text=cleaning.cleaned(chunker, case.other.text))
    beside = tuple(cleaning.cleaned(chunker, each) for each in case.beside)
    return msgspec.structs.replace(case, text=text, other=other, beside=beside)


def _run(chunker: Chunker, case: Split, text: str, caps: ChunkerCaps) -> Chunks:
    """`text` is what the chunks are held against."""
    before = _outcome(chunker, case.other, caps) if case.other else None
    outcome, again = _outcome(chunker, case, caps), _outcome(chunker, case, caps)
    others = (before, _outcome(chunker, case.other, caps)) if before and case.other else None
    trace = Chunks(
        msgspec.structs.replace(case, text=text), caps, outcome, again, others, batch=batches.untried(chunker)
    )
    if trace.batch.calls and case.beside and trace.accepted:
        trace = replace(trace, batch=_batch(chunker, case, caps))
    if not caps.tokens:
        return trace
    overlap = trace.overlap if caps.overlap_unit == "token" and caps.overlap != "none" else None
    pieces = [text, *trace.longest_pieces, *trace.shared] if trace.longest_pieces else []
    return replace(trace, counts=counts.observe(counter(chunker, caps), trace.texts, overlap, pieces))


def _batch(chunker: Chunker, case: Split, caps: ChunkerCaps) -> batches.Batch:
    texts = [case.beside[0], case.text, *case.beside[1:]]
    outcomes = [_outcome(chunker, Call(text, case.size, case.overlap), caps) for text in texts]
    if any(each.refusal for each in outcomes):
        return batches.untried(chunker)
    alone = [[batches.Row(chunk.text or "", chunk.start) for chunk in each.chunks] for each in outcomes]
    return batches.tried(chunker, texts, alone, case.size, case.overlap, blanks=False)


def counter(chunker: Chunker, caps: ChunkerCaps) -> Counter:
    count = token_counter(chunker, caps.tokenizer, special_tokens=caps.special_tokens)
    # The subject's own count may include them.
    special = cache(lambda: count(""))
    return count if caps.special_tokens else lambda text: count(text) - special()


def _outcome(chunker: Chunker, request: Call, caps: ChunkerCaps) -> Outcome:
    bad = request.bad_options(caps)
    narrow = not bad and request.size < 4 and caps.size_unit != "token"
    if narrow and length(max(request.text, default=""), caps.size_unit) > request.size:
        raise Unavailable("a character is wider than the size, so no chunker can keep the contract")
    try:
        return Outcome(split_chunks(chunker, request.text, request.size, request.overlap))
    except Raised as error:
        # Bad options are outside the contract, so even a division by zero will do as their refusal.
        if (error.name in BROKEN_CODE) if bad else error.programming_error:
            raise
        # Where A3S refuses is itself checked. For other chunkers, a refusal does not depend on the text.
        excused = bool(bad) or caps.a3s or _cannot_fit(chunker, request, caps)
        if excused or not _takes_options(chunker, request):
            return Outcome(refusal=error.name, reason=str(error), excused=excused)
        raise


def _cannot_fit(chunker: Chunker, request: Call, caps: ChunkerCaps) -> bool:
    """A character that alone has too many tokens may be given as a chunk, or be refused."""
    if caps.size_unit != "token":
        return False
    return any(count > request.size for count in map(counter(chunker, caps), dict.fromkeys(request.text)))


def _takes_options(chunker: Chunker, request: Call) -> bool:
    for text in ("a", _PLAIN_TEXT * (1 + min(request.size, 10_000) // 10)):
        try:
            split_chunks(chunker, text, request.size, request.overlap)
        except Raised:
            continue
        return True
    return False
