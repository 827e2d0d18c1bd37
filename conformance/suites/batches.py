"""A library has many ways to ask a splitter: for one text or many, with documents, sync or async. All must agree.

The `chunking` and `documents` suites share these checks. `splitter_calls` has the libraries' side.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, NamedTuple

from conformance.contracts.values import JsonObject
from conformance.engine.calling import Raised, call
from conformance.engine.check import AnyCheck, Violation, check
from conformance.engine.display import show
from conformance.engine.options import judged, offered

HAS_CALLS = "the subject was a library's splitter"
SEVERAL = "several documents were split in one call"


class Row(NamedTuple):
    """A chunk."""

    text: str
    start: int | None = None
    # Its very dict, or None if the call carries no metadata.
    metadata: JsonObject | None = None


class Reply(NamedTuple):
    """What one call gave for all the documents."""

    call: str
    rows: Sequence[Row] = ()
    # The documents' dicts as the caller holds them afterwards.
    given: Sequence[JsonObject] = ()
    changed_documents: bool = False
    error: Raised | None = None


@dataclass(frozen=True)
class Batch:
    # The names of the library's other calls, whether or not the case tried them.
    calls: Sequence[str] = ()
    texts: Sequence[str] = ()
    # The chunks that the documents got one at a time, each with the number of its document.
    alone: Sequence[tuple[int, Row]] = ()
    replies: Sequence[Reply] = ()

    def situations(self) -> Iterator[str]:
        yield from [HAS_CALLS] * bool(self.calls) + [SEVERAL] * bool(self.replies)
        yield from map(offered, self.calls)
        yield from (judged(reply.call) for reply in self.replies)


def untried(splitter: Any) -> Batch:
    # Only a library's adapter has both. A user's own module may well have some `calls`.
    return Batch(getattr(splitter, "calls", ()) if hasattr(splitter, "split_by") else ())


def tried(splitter: Any, texts: Sequence[str], alone: Sequence[Sequence[Row]], *sizes: int, blanks: bool) -> Batch:
    """Without `blanks`, whether a blank chunk is given is no matter of agreement."""
    replies = []
    for name in splitter.calls:
        given = _metadata(len(texts))
        try:
            reply = call(splitter.split_by, name, list(texts), given, *sizes)
        except Raised as error:
            replies += [Reply(name, error=error)] * (error.name != "NotImplementedError")
        else:
            rows = [Row(**row) for row in reply["chunks"] if blanks or row["text"].strip()]
            replies.append(Reply(name, rows, given, reply["changed"]))
    due = [(number, row) for number, rows in enumerate(alone) for row in rows if blanks or row.text.strip()]
    return Batch(splitter.calls, texts, due, replies)


def rules(suite: str, after: AnyCheck) -> tuple[AnyCheck, ...]:
    """For a suite whose trace has a `batch`."""
    agree = check(f"{suite}.calls-agree", needs=SEVERAL, after=after, claimed_by=HAS_CALLS)(_calls_agree)
    own = check(f"{suite}.own-metadata", needs=SEVERAL, after=agree, claimed_by=HAS_CALLS)(_own_metadata)
    nested = check(f"{suite}.nested-metadata", level="should", needs=SEVERAL, after=own, claimed_by=HAS_CALLS)
    return agree, own, nested(_nested_metadata)


def _calls_agree(case: Any, trace: Any, caps: Any) -> None:
    """Each call of a library's splitter gives a document the chunks and offsets that it gets alone, or raises
    `NotImplementedError`."""
    batch: Batch = trace.batch
    for reply in batch.replies:
        if reply.error:
            raise Violation(f"{reply.call} raised {reply.error}", f"raises-{reply.error.name}")
        for index, (got, due) in enumerate(zip_longest(reply.rows, (row for _, row in batch.alone))):
            if not (got and due and got.text == due.text):
                gave, alone = (show(row and row.text, 80) for row in (got, due))
                raise Violation(f"{reply.call} gave {gave} as chunk {index}; alone it is {alone}", "text")
            if got.start is None or got.start == due.start:
                continue
            put = f"{reply.call} put chunk {index}, {show(got.text, 80)}, at {got.start}"
            if due.start is not None:
                raise Violation(f"{put}; alone it is at {due.start}", "offset")
            if got.start < 0 or not batch.texts[batch.alone[index][0]].startswith(got.text, got.start):
                raise Violation(f"{put}, where its document has other text", "offset")


def _own_metadata(case: Any, trace: Any, caps: Any) -> None:
    """Each chunk has its own dict with its document's metadata and no other's, and the caller's arguments are
    unchanged."""
    passed = _metadata(len(trace.batch.texts))
    keys = {key for each in passed for key in each}
    for reply in trace.batch.replies:
        if reply.given != passed:
            raise Violation(f"{reply.call} changed the caller's metadata to {show(reply.given, 120)}", "arguments")
        if reply.changed_documents:
            raise Violation(f"{reply.call} changed the documents that it was given", "arguments")
        held = set(map(id, reply.given))
        for index, owner, metadata in _with_metadata(trace.batch, reply):
            if (got := {key: metadata[key] for key in metadata if key in keys}) != passed[owner]:
                raise Violation(f"{reply.call} gave chunk {index}, of document {owner}, {show(got, 120)}", "wrong")
            if id(metadata) in held:
                raise Violation(
                    f"{reply.call} gave chunk {index} a dict that another chunk or the caller holds", "shared"
                )
            held.add(id(metadata))


def _nested_metadata(case: Any, trace: Any, caps: Any) -> None:
    """A list or object in a chunk's metadata is the chunk's own copy."""
    for reply in trace.batch.replies:
        held = {id(each) for metadata in reply.given for each in _nested(metadata)}
        for index, _, metadata in _with_metadata(trace.batch, reply):
            if held & (own := set(map(id, _nested(metadata)))):
                shared = "a list or object that another chunk or the caller holds, so a change to one changes both"
                raise Violation(f"in the metadata of chunk {index}, {reply.call} put {shared}", "shared")
            held |= own


def _with_metadata(batch: Batch, reply: Reply) -> Iterator[tuple[int, int, JsonObject]]:
    for index, (row, (owner, _)) in enumerate(zip(reply.rows, batch.alone, strict=True)):
        # An empty document may be passed on as it is.
        if row.metadata is not None and batch.texts[owner].strip():
            yield index, owner, row.metadata


def _metadata(count: int) -> list[JsonObject]:
    return [{"source": f"document {at}", f"only{at}": [at], "access": {"groups": [at]}} for at in range(count)]


def _nested(metadata: JsonObject) -> list[object]:
    lists = (value for key, value in metadata.items() if isinstance(key, str) and key.startswith("only"))
    return [*lists, metadata["access"], metadata["access"]["groups"]]
