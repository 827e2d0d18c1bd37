"""Calls to a store, in the case's own ids, with refusals told from crashes."""

import operator
import re
import uuid
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from conformance.contracts.values import Foreign, JsonObject, MalformedReply, Unavailable
from conformance.contracts.vectors import VectorCaps, VectorOpener
from conformance.engine.calling import Raised, ask, call, expect
from conformance.engine.display import show
from conformance.engine.refusals import is_refusal
from conformance.suites.vectors.case import Record, Where
from conformance.suites.vectors.dialects import Unspellable, spelled

# What the clients of Python, Node and Go say when nobody answers.
_GONE = re.compile(
    r"(?i)connection (refused|reset|is closed)|server (closed the connection|disconnected)|terminating connection"
    r"|could not connect to|database system is (shutting down|starting up)|ECONN(REFUSED|RESET)"
)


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
    def __init__(self, opener: VectorOpener, dimension: int, caps: VectorCaps) -> None:
        try:
            self.store, self.caps = call(opener.open_vectors, dimension), caps
        except Raised as error:
            _check_connection(error)
            raise
        # For each key, whether it has held a string, something else, or both.
        self.strings: dict[str, set[bool]] = defaultdict(set)
        # The case's id for each that the store was given.
        self.names: dict[str, str] = {}

    def has(self, method: str) -> bool:
        return callable(call(getattr, self.store, method, None))

    def write(self, method: str, collection: str, records: Sequence[Record], *, refusable: bool = False) -> None:
        sent = [
            {"id": self._id(each.id), "vector": list(each.vector), "text": each.text, "metadata": dict(each.metadata)}
            for each in records
        ]
        for metadata in {id(each.metadata): each.metadata for each in records}.values():
            for key, value in metadata.items():
                self.strings[key].add(isinstance(value, str))
        self._ask(method, collection, sent, refusable=refusable)

    def get(self, collection: str, ids: Iterable[str], *, refusable: bool = False) -> list[Reply]:
        reply = self._ask("get", collection, list(map(self._id, ids)), refusable=refusable, unknown_id=True)
        return self._replies(reply, "get")

    def delete(self, collection: str, ids: Iterable[str], *, refusable: bool = False) -> None:
        self._ask("delete", collection, list(map(self._id, ids)), refusable=refusable, unknown_id=True)

    def search(self, collection: str, vector: list[float], k: int, where: Where | None) -> list[Reply]:
        asked = ("search", collection, list(vector), k)
        return self._replies(self._filter(where, *asked) if where else self._ask(*asked, None), "search")

    def select(self, collection: str, where: Where) -> list[Reply]:
        return self._replies(self._filter(where, "select", collection), "select")

    def delete_where(self, collection: str, where: Where) -> None:
        self._filter(where, "delete_where", collection)

    def count(self, collection: str) -> int:
        reply = self._ask("count", collection)
        return operator.index(reply) if hasattr(reply, "__index__") else expect(reply, int, "count")

    def reopen(self, method: str) -> None:
        self._ask(method)

    def close(self) -> None:
        if self.has("close"):
            self._ask("close")

    def _filter(self, where: Where, method: str, *args: object) -> Any:
        try:
            sent = spelled(where, self.caps.dialect)
        except Unspellable as reason:
            raise Refused(str(reason)) from None
        ranges = (node for node in where.nodes() if node.op in ("lt", "le", "gt", "ge"))
        # The contract gives no order between strings and numbers, so tripping over one is as good as refusing it.
        across = any(len(self.strings[node.key] | {isinstance(node.value, str)}) > 1 for node in ranges)
        return self._ask(method, *args, sent, refusable=True, across_types=across)

    def _ask(
        self, method: str, *args: object, refusable: bool = False, unknown_id: bool = False, across_types: bool = False
    ) -> Any:
        try:
            return ask(self.store, method, *args)
        except Raised as error:
            _check_connection(error)
            malformed = across_types and error.name == "TypeError"
            if refusable and is_refusal(error, unknown_id=unknown_id, malformed=malformed):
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


def _check_connection(error: Raised) -> None:
    """A server that went away says nothing about the store: it has neither crashed nor refused."""
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, ConnectionError) or _GONE.search(str(cause)):
            raise Unavailable(f"the store's server went away: {error}") from None
        cause = cause.__context__
