"""Run a case on a chunker, and read its reply in any of the forms that the contract allows."""

import operator
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from conformance.contracts.chunking import Chunk, Chunker, ChunkerCaps
from conformance.contracts.values import MalformedReply, Unavailable
from conformance.engine.calling import Raised, call
from conformance.engine.display import show
from conformance.engine.replies import chunks_in
from conformance.engine.slips import BROKEN_CODE
from conformance.suites import batches
from conformance.suites.chunking import counts
from conformance.suites.chunking.case import Call, Outcome, Split
from conformance.suites.chunking.ruler import length
from conformance.suites.chunking.trace import Chunks
from conformance.suites.tokens import Counter, token_counter

_PLAIN_TEXT = "Plain words in a row. More of them follow.\n\nThe next part is here.\n"


def run(chunker: Chunker, case: Split, caps: ChunkerCaps) -> Chunks:
    before = _outcome(chunker, case.other, caps) if case.other else None
    outcome, again = _outcome(chunker, case, caps), _outcome(chunker, case, caps)
    others = (before, _outcome(chunker, case.other, caps)) if before and case.other else None
    trace = Chunks(case, caps, outcome, again, others, batch=batches.untried(chunker))
    if trace.batch.calls and case.beside and trace.accepted:
        trace = replace(trace, batch=_batch(chunker, case, caps))
    if not caps.tokens:
        return trace
    overlap = trace.overlap if caps.overlap_unit == "token" and caps.overlap != "none" else None
    plain = [case.text, *trace.longest_pieces, *trace.shared] if trace.longest_pieces else []
    return replace(trace, counts=counts.observe(counter(chunker, caps), trace.texts, overlap, plain))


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


def split_chunks(chunker: Chunker, text: str, size: int, overlap: int) -> tuple[Chunk, ...]:
    reply = call(chunker.split, text, size, overlap)
    items = chunks_in(reply, text, "split")
    chunks: tuple[Chunk, ...] = call(tuple, map(_chunk, items))
    return chunks


def _chunk(item: Any) -> Chunk:
    # The usual forms come first and are known by their exact types, since a corpus has millions of chunks.
    if (kind := type(item)) is str:
        return Chunk(item)
    if kind is Chunk or kind is dict:
        plain = item if kind is Chunk else Chunk(item.get("text"), item.get("start"), item.get("end"))
        if type(plain.text) is str and type(plain.start) is int and (plain.end is None or type(plain.end) is int):
            return plain
    if hasattr(item, "tolist"):  # a row of an array
        item = item.tolist()
    if isinstance(item, str | bytes):
        return Chunk(_text(item))
    if isinstance(item, Mapping):
        text, start, end = item.get("text"), item.get("start"), item.get("end")
    elif isinstance(item, tuple | list) and len(item) == 2 and not hasattr(item, "text"):
        text, (start, end) = None, item
    else:
        text, start, end = (getattr(item, name, None) for name in ("text", "start", "end"))
    try:
        if isinstance(text, str | bytes):
            return Chunk(_text(text), None if start is None else _offset(start), None if end is None else _offset(end))
        if text is None:
            return Chunk(None, _offset(start), _offset(end))
    except TypeError:
        pass
    raise MalformedReply(
        f"split returned the item {show(item, 80)}; each must be a string, a (start, end) pair of integers, "
        "or have `text` and perhaps an integer `start`"
    )


def _text(text: str | bytes) -> str:
    # Half a character survives as a surrogate, for `whole-characters` to find.
    return text.decode(errors="surrogateescape") if isinstance(text, bytes) else str.__str__(text)


def _offset(offset: Any) -> int:
    if isinstance(offset, bool):
        raise TypeError
    return operator.index(offset)
