"""Calls to a store, in the case's own ids, with refusals told from crashes."""

import operator
import uuid
from collections.abc import Iterable, Sequence
from typing import Any

from conformance.contracts.values import Foreign, JsonObject, MalformedReply
from conformance.contracts.vectors import VectorCaps
from conformance.engine.calling import Raised, ask, call, expect
from conformance.engine.display import show
from conformance.engine.refusals import is_refusal
from conformance.suites.vectors.case import Record, Where


class Refused(Exception):
    """The store raised where the contract lets it."""


class Reply(Foreign):
    """A record or a hit."""

    id: str
    text: str | None = None
    metadata: JsonObject | None = None
    # These may come as NumPy's types.
    vector: Any = None
    score: Any = None


class Client:
    def __init__(self, store: object, caps: VectorCaps) -> None:
        self.store, self.caps = store, caps
        # The case's id for each that the store was given.
        self.names: dict[str, str] = {}

    def has(self, method: str) -> bool:
        return callable(call(getattr, self.store, method, None))

    def write(self, method: str, collection: str, records: Sequence[Record], *, refusable: bool = False) -> None:
        sent = [
            {"id": self._id(each.id), "vector": list(each.vector), "text": each.text, "metadata": dict(each.metadata)}
            for each in records
        ]
        self._ask(method, collection, sent, refusable=refusable)

    def get(self, collection: str, ids: Iterable[str], *, refusable: bool = False) -> list[Reply]:
        reply = self._ask("get", collection, list(map(self._id, ids)), refusable=refusable, unknown_id=True)
        return self._replies(reply, "get")

    def delete(self, collection: str, ids: Iterable[str], *, refusable: bool = False) -> None:
        self._ask("delete", collection, list(map(self._id, ids)), refusable=refusable, unknown_id=True)

    def search(self, collection: str, vector: list[float], k: int, where: Where | None) -> list[Reply]:
        reply = self._ask("search", collection, list(vector), k, where and where.sent(), refusable=bool(where))
        return self._replies(reply, "search")

    def select(self, collection: str, where: Where) -> list[Reply]:
        return self._replies(self._ask("select", collection, where.sent(), refusable=True), "select")

    def delete_where(self, collection: str, where: Where) -> None:
        self._ask("delete_where", collection, where.sent(), refusable=True)

    def count(self, collection: str) -> int:
        reply = self._ask("count", collection)
        return operator.index(reply) if hasattr(reply, "__index__") else expect(reply, int, "count")

    def reopen(self) -> None:
        self._ask("reopen")

    def close(self) -> None:
        if self.has("close"):
            self._ask("close")

    def _ask(self, method: str, *args: object, refusable: bool = False, unknown_id: bool = False) -> Any:
        try:
            return ask(self.store, method, *args)
        except Raised as error:
            if refusable and is_refusal(error, unknown_id=unknown_id):
                raise Refused(str(error)) from None
            error.args = (f"{error}, in {method}",)
            raise

    def _id(self, name: str) -> str:
        if self.caps.ids == "any":
            return name
        # Some stores take only version 4.
        made = str(uuid.UUID(bytes=uuid.uuid5(uuid.NAMESPACE_OID, ascii(name)).bytes, version=4))
        self.names[made] = name
        return made

    def _replies(self, reply: object, method: str) -> list[Reply]:
        found = []
        for each in expect(reply, tuple[Reply, ...], method):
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
