"""A library has many ways to ask: for one text or many, with documents, sync or async. All must agree."""

from collections.abc import Iterator
from itertools import zip_longest

from conformance.contracts.chunking import Chunk, ChunkerCaps
from conformance.engine.check import Violation, check
from conformance.engine.display import show
from conformance.engine.options import judged, offered
from conformance.suites.chunking.case import Split, metadata_of
from conformance.suites.chunking.checks import stateless
from conformance.suites.chunking.trace import Chunks

HAS_CALLS = "the subject was a library's splitter"
SEVERAL = "several documents were split in one call"


@check("chunking.calls-agree", needs=SEVERAL, after=stateless, claimed_by=HAS_CALLS)
def calls_agree(case: Split, trace: Chunks, caps: ChunkerCaps) -> None:
    """Each call of a library's splitter gives a document the chunks and offsets that it gets alone."""
    wanted = [chunk for _, chunk in _alone(trace)]
    for batch in trace.batches:
        for index, (got, alone) in enumerate(zip_longest(batch.chunks, wanted)):
            if not (got and alone and got.text == alone.text):
                texts = (show(chunk and chunk.text, 60) for chunk in (got, alone))
                raise Violation(f"{batch.call} gave {next(texts)} as chunk {index}; alone it is {next(texts)}", "text")
            if None not in (got.start, alone.start) and got.start != alone.start:
                raise Violation(
                    f"{batch.call} put chunk {index} at {got.start}; alone it is at {alone.start}", "offset"
                )


@check("chunking.own-metadata", needs=SEVERAL, after=calls_agree, claimed_by=HAS_CALLS)
def own_metadata(case: Split, trace: Chunks, caps: ChunkerCaps) -> None:
    """Each chunk has its own dict with its document's metadata and no other's, and the caller's dicts are unchanged."""
    owners = [document for document, _ in _alone(trace)]
    for batch in trace.batches:
        passed = [metadata_of(document) for document in range(len(batch.given))]
        if list(batch.given) != passed:
            raise Violation(f"{batch.call} changed the caller's metadata to {show(batch.given, 120)}", "arguments")
        keys, seen = {key for each in passed for key in each}, set(map(id, batch.given))
        for index, (metadata, owner) in enumerate(zip(batch.metadata, owners, strict=True)):
            if metadata is None:
                continue
            if (got := {key: metadata[key] for key in metadata if key in keys}) != passed[owner]:
                raise Violation(f"{batch.call} gave chunk {index}, of document {owner}, {show(got, 120)}", "wrong")
            if id(metadata) in seen:
                raise Violation(
                    f"{batch.call} gave chunk {index} a dict that another chunk or the caller holds", "shared"
                )
            seen.add(id(metadata))


def _alone(trace: Chunks) -> list[tuple[int, Chunk]]:
    """Each chunk that is not blank, with the number of its document."""
    chunks = ((document, chunk) for document, outcome in enumerate(trace.alone) for chunk in outcome.chunks)
    return [(document, chunk) for document, chunk in chunks if (chunk.text or "").strip()]


def situations(trace: Chunks) -> Iterator[str]:
    yield from [HAS_CALLS] * bool(trace.calls) + [SEVERAL] * bool(trace.batches)
    yield from map(offered, trace.calls)
    yield from (judged(batch.call) for batch in trace.batches)


RULES = (calls_agree, own_metadata)
