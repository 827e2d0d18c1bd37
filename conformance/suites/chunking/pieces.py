"""A file's chunks with their places, from one call. It is on the path of every byte of a corpus, so it does little."""

from conformance.contracts.chunking import Chunker, ChunkerCaps
from conformance.engine.suite import Piece
from conformance.suites.chunking.case import Outcome, Split
from conformance.suites.chunking.reading import split_chunks
from conformance.suites.chunking.ruler import length
from conformance.suites.chunking.trace import Chunks

# How much text may lie between two chunks that are still found. Without a bound, rewritten chunks take quadratic time.
_GAP = 4096


def pieces(chunker: Chunker, case: Split, given: str, caps: ChunkerCaps) -> list[Piece]:
    """A chunk is at its own offsets, or else at the next place that holds its text.

    The chunker is `given` the case's text, or what it cleans to that.
    """
    chunks = split_chunks(chunker, given, case.size, case.overlap)
    whole = [Piece(at.text, at.start, at.end) for at in chunks if at.text and at.end and at.start is not None]
    if len(whole) == len(chunks):
        return whole
    texts = [chunk.text or "" for chunk in chunks]
    if any(chunk.text is None for chunk in chunks):
        texts = Chunks(case, caps, outcome := Outcome(chunks), outcome).texts
    found, earliest, reach = [], 0, 0
    shared = case.overlap if caps.overlap_unit in ("codepoint", "byte", "utf16") else len(case.text)
    for chunk, text in zip(chunks, texts, strict=True):
        if chunk.start is not None:
            end = chunk.start + length(text, caps.offset_unit) if chunk.end is None else chunk.end
            found.append(Piece(text, chunk.start, end))
        elif (start := case.text.find(text, earliest, reach + _GAP + len(text))) < 0:
            reach += len(text)
            earliest = max(earliest, reach - _GAP - len(text))
            found.append(Piece(text))
        else:
            reach = start + len(text)
            earliest = max(start + 1, reach - shared)
            found.append(Piece(text, start, reach))
    return found
