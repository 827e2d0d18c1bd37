"""What an index holds, in a form that can be compared: for each source, a multiset of chunks."""

import json
from collections import Counter, defaultdict
from typing import Any, NamedTuple

from conformance.contracts.values import Foreign, JsonObject
from conformance.engine.calling import call, expect
from conformance.engine.display import show
from conformance.stateful.store import Store
from conformance.suites.ingestion.embedder import Mark, mark_of_vector

_encode = json.JSONEncoder(sort_keys=True, default=str, skipkeys=True).encode


class _Reply(Foreign):
    source: str
    text: str
    metadata: JsonObject | None = None
    vector: Any = None


class Chunk(NamedTuple):
    text: str
    # Each key with its value as JSON.
    metadata: tuple[tuple[str, str], ...]
    vector: Mark | None


Chunks = Counter[Chunk]
Held = defaultdict[str, Chunks]


def read(store: Store) -> Held:
    held: Held = defaultdict(Counter)
    for reply in store.items(_Reply, "chunks"):
        vector = call(reply.vector.tolist) if hasattr(reply.vector, "tolist") else reply.vector
        mark = None if vector is None else mark_of_vector(expect(vector, list[float], "chunks"))
        if reply.text.strip():  # a blank text may give a chunk or none
            held[reply.source][Chunk(reply.text, frozen(reply.metadata or {}), mark)] += 1
    return held


def frozen(metadata: JsonObject) -> tuple[tuple[str, str], ...]:
    return tuple(sorted((key, _encode(value)) for key, value in metadata.items()))


def texts(chunks: Chunks) -> list[str]:
    return sorted(chunk.text for chunk in chunks.elements())


def difference(got: Chunks, wanted: Chunks) -> tuple[str, str] | None:
    """Its kind, and words that follow the source's name."""
    if got == wanted:
        return None
    extra, missing = got - wanted, wanted - got
    if texts(extra) != texts(missing):
        has = "has another copy of" if extra.keys() <= wanted.keys() else "has"
        words = [f"{has} {show(texts(extra))}"] * bool(extra) + [f"lacks {show(texts(missing))}"] * bool(missing)
        return "text" if extra and missing else "extra" if extra else "missing", " and ".join(words)
    one, other = (min(chunks, key=lambda chunk: chunk[:2]) for chunks in (extra, missing))
    if one.metadata == other.metadata:
        return "vector", f"has another vector for {show(one.text)}"
    given, due = ({key: json.loads(value) for key, value in chunk.metadata} for chunk in (one, other))
    return "metadata", f"has {show(one.text)} with the metadata {show(given)} in place of {show(due)}"
