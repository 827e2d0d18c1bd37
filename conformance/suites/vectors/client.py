"""Calls to a store, in the case's own ids and in the store's own dialect."""

import operator
import uuid
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from conformance.contracts.values import Foreign, JsonObject, MalformedReply
from conformance.contracts.vectors import VectorCaps
from conformance.engine.calling import expect
from conformance.engine.display import show
from conformance.stateful.refusals import UNKNOWN_ID, UNUSUAL, Ground, MayRefuse, Refused
from conformance.stateful.store import Store
from conformance.suites.vectors.case import Record, Where
from conformance.suites.vectors.dialects import Unspellable, spelled

# The contract gives no order between strings and numbers, so tripping over one is as good as refusing it.
_ACROSS_TYPES = Ground(("TypeError",))


class Reply(Foreign):
    """A record or a hit."""

    id: str
    text: str | None = None
    metadata: JsonObject | None = None
    # These may come as NumPy's types.
    vector: Any = None
    score: Any = None


class Client:
    def __init__(self, store: Store, caps: VectorCaps) -> None:
        self.store, self.caps, self.has = store, caps, store.has
        # For each key, whether it has held a string, something else, or both.
        self.strings: dict[str, set[bool]] = defaultdict(set)
        # The case's id for each that the store was given.
        self.names: dict[str, str] = {}

    def write(self, method: str, collection: str, records: Sequence[Record], *, refusable: bool = False) -> None:
        sent = [
            {"id": self._id(each.id), "vector": list(each.vector), "text": each.text, "metadata": dict(each.metadata)}
            for each in records
        ]
        for metadata in {id(each.metadata): each.metadata for each in records}.values():
            for key, value in metadata.items():
                self.strings[key].add(isinstance(value, str))
        self.store.ask(method, collection, sent, may_refuse=refusable and UNUSUAL)

    def get(self, collection: str, ids: Iterable[str], *, refusable: bool = False) -> list[Reply]:
        return self._replies("get", collection, list(map(self._id, ids)), ground=refusable and UNKNOWN_ID)

    def delete(self, collection: str, ids: Iterable[str], *, refusable: bool = False) -> None:
        self.store.ask("delete", collection, list(map(self._id, ids)), may_refuse=refusable and UNKNOWN_ID)

    def search(self, collection: str, vector: list[float], k: int, where: Where | None) -> list[Reply]:
        sent, ground = self._filter(where) if where else (None, None)
        return self._replies("search", collection, list(vector), k, sent, ground=ground)

    def select(self, collection: str, where: Where) -> list[Reply]:
        sent, ground = self._filter(where)
        return self._replies("select", collection, sent, ground=ground)

    def delete_where(self, collection: str, where: Where) -> None:
        sent, ground = self._filter(where)
        self.store.ask("delete_where", collection, sent, may_refuse=ground)

    def count(self, collection: str) -> int:
        reply = self.store.ask("count", collection)
        return operator.index(reply) if hasattr(reply, "__index__") else expect(reply, int, "count")

    def _filter(self, where: Where) -> tuple[object, Ground]:
        try:
            sent = spelled(where, self.caps.dialect)
        except Unspellable as reason:
            raise Refused(str(reason)) from None
        ranges = (node for node in where.nodes() if node.op in ("lt", "le", "gt", "ge"))
        across = any(len(self.strings[node.key] | {isinstance(node.value, str)}) > 1 for node in ranges)
        return sent, _ACROSS_TYPES if across else UNUSUAL

    def stored_id(self, name: str) -> str:
        """For an id in a reply, which may be none of the case's."""
        return self._id(name) if name in self.names.values() else name

    def _id(self, name: str) -> str:
        if self.caps.ids == "any":
            return name
        # Some stores take only version 4.
        made = str(uuid.UUID(bytes=uuid.uuid5(uuid.NAMESPACE_OID, ascii(name)).bytes, version=4))
        self.names[made] = name
        return made

    def _replies(self, method: str, *args: object, ground: MayRefuse) -> list[Reply]:
        found = []
        for each in self.store.items(Reply, method, *args, may_refuse=ground):
            try:
                vector = None if each.vector is None else list(map(float, each.vector))
                score = None if each.score is None else float(each.score)
            except (TypeError, ValueError, OverflowError):
                words = f"the vector {show(each.vector, 60)} and the score {show(each.score, 60)}"
                raise MalformedReply(f"{method} returned {words}; these take numbers") from None
            # A typed column gives null for a key that the record lacks.
            metadata = each.metadata and {key: value for key, value in each.metadata.items() if value is not None}
            found.append(Reply(self.names.get(each.id, each.id), each.text, metadata, vector, score))
        return found
