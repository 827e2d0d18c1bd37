"""A library's other calls, each given several documents at once. All must agree with `split_document`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import deepcopy
from itertools import zip_longest
from typing import Any, NamedTuple

from conformance.engine.calling import call
from conformance.engine.display import show
from conformance.suites.recognising import Recogniser

_KEY = "origin"


class Chunk(NamedTuple):
    text: str
    # None where the call gives none.
    metadata: Mapping[str, object] | None = None
    start: int | None = None


class Call(NamedTuple):
    """An adapter for one call. Only `send` runs the splitter."""

    # The library's form of a text with its metadata.
    wrap: Callable[[str, dict[str, object]], Any]
    # From the splitter and a list of those.
    send: Callable[[Any, list[Any]], Any]
    # From the splitter and one item of the reply.
    read: Callable[[Any, Any], Chunk]


class Library(NamedTuple):
    """What a recognised splitter's adapter has as `library`."""

    make: Callable[[int], object]
    calls: Mapping[str, Call]


class Splitter(Recogniser):
    # By the name of the method. Those that an object lacks, as in an older release, are left out.
    other_calls: Mapping[str, Call] = {}


def faults(
    way: Call, splitter: object, texts: Sequence[str], alone: Sequence[Sequence[str]]
) -> Iterator[tuple[str, str]]:
    """Each kind and message. `alone` has the chunks that each text gave by itself."""
    metadata: list[dict[str, object]] = [{_KEY: number} for number in range(len(texts))]
    given = [way.wrap(*pair) for pair in zip(texts, metadata, strict=True)]
    before = deepcopy(given)
    chunks = [call(way.read, splitter, item) for item in call(list, call(way.send, splitter, given))]
    if given != before:
        yield "arguments", "it changed the documents that it was given"
    wanted = [(number, text) for number, own in enumerate(alone) for text in own]
    for index, (got, due) in enumerate(zip_longest((chunk.text for chunk in chunks), (text for _, text in wanted))):
        if got != due:
            yield "differs", f"chunk {index} is {show(got, 120)}, but one document at a time it is {show(due, 120)}"
            return
    held = set(map(id, metadata))
    for index, (chunk, (number, _)) in enumerate(zip(chunks, wanted, strict=True)):
        named = f"chunk {index}, {show(chunk.text, 80)} of document {number},"
        if chunk.start is not None and (chunk.start < 0 or not texts[number].startswith(chunk.text, chunk.start)):
            yield "offset", f"{named} is not at its offset, {chunk.start}"
        # An empty document may be passed on as it is.
        if chunk.metadata is None or not texts[number].strip():
            continue
        if chunk.metadata.get(_KEY) != number:
            yield "metadata", f"{named} has {_KEY}={show(chunk.metadata.get(_KEY))} in its metadata"
        if id(chunk.metadata) in held:
            yield "shared-metadata", f"{named} shares its metadata with a document or another chunk"
        held.add(id(chunk.metadata))
