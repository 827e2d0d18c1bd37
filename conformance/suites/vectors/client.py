"""Calls to a store, in the case's own ids and in the store's own dialect."""

import operator
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import deepcopy
from typing import Any

from conformance.contracts.values import Foreign, JsonObject, MalformedReply
from conformance.contracts.vectors import VectorCaps
from conformance.engine.calling import Raised, expect
from conformance.engine.display import show
from conformance.stateful.refusals import UNKNOWN_ID, UNUSUAL, Ground, MayRefuse, Refused
from conformance.stateful.store import Store
from conformance.stateful.trace import Departure
from conformance.suites.vectors import checks
from conformance.suites.vectors.accepting import Accepting
from conformance.suites.vectors.case import NESTED, RANGES, Metadata, Record, Where
from conformance.suites.vectors.dialects import Unspellable, spelled
from conformance.suites.vectors.story import filter_words, record_words

# In the name of a call that must raise.
FAILING = "with a failing embedder"
# The contract gives no order between strings and numbers, so tripping over one is as good as refusing it.
_ACROSS_TYPES = Ground(("TypeError",))
# Nor need a store expect a list, an object or null.
_NOT_SCALAR = Ground(("TypeError", "AttributeError", "KeyError", "ClassCastException", "NullPointerException"))


class Unimplemented(Refused):
    """The store says that it lacks this one of the library's calls."""


class Reply(Foreign):
    """A record or a hit."""

    id: str
    text: str | None = None
    metadata: JsonObject | None = None
    # These may come as NumPy's types.
    vector: Any = None
    score: Any = None


class Client:
    def __init__(self, store: Store, caps: VectorCaps, note: Callable[[Departure], object]) -> None:
        self.store, self.caps, self.has, self._note = store, caps, store.has, note
        self.accepting = Accepting(caps)
        # The library's call that serves a method, where it is not the usual one.
        self.chosen: dict[str, str] = {}
        # The case's id for each that the store was given.
        self.names: dict[str, str] = {}
        # The very objects that the last batch had as nested values.
        self.nested: list[object] = []
        # The words with which the last write was refused, if it was.
        self.write_refusal: str | None = None

    def note(self, departure: Departure) -> None:
        departure.args = ("".join(f"through {call}: " for call in self.chosen.values()) + str(departure),)
        self._note(departure)

    def write(self, method: str, collection: str, records: Sequence[Record], *, refusable: bool = False) -> None:
        """`refusable` is for a reason that lies in the batch as a whole, and not in any one record."""
        refusable = refusable or FAILING in self.chosen.get("write", "")
        ids = [self._id(each.id) for each in records]

        def batch() -> list[JsonObject]:
            return [
                {"id": name, "vector": list(each.vector), "text": each.text, "metadata": _copy(each.metadata)}
                for name, each in zip(ids, records, strict=True)
            ]

        sent, self.write_refusal = batch(), None
        self.nested = [each["metadata"].get(NESTED) for each in sent]
        distinct = {id(each.metadata): each.metadata for each in records}.values()
        for key, value in (pair for metadata in distinct for pair in metadata.items()):
            self.accepting.types[key].add(type(value))
        self.accepting.has_zero |= not all(any(each.vector) for each in records)
        plain = not refusable and self.accepting.is_plain(collection, records)
        ground = _NOT_SCALAR if any(NESTED in each for each in distinct) else UNUSUAL
        try:
            with self._if_implemented():
                self.store.ask(method, collection, sent, may_refuse=not plain and ground)
        except Unimplemented:
            raise
        except Refused as refusal:
            self.write_refusal = str(refusal)
            if not refusable and (advice := self.accepting.write_advice(collection, records)) is not None:
                words = f"{method} of {record_words(records[0])}{' and more' * (len(records) > 1)} raised {refusal}"
                self.note(Departure(checks.accepts, "write", words + (self._uuids(refusal) or advice)))
            raise
        except Raised as error:
            error.args = (f"{error}{self._uuids(error)}",)
            raise
        self._check_unchanged(method, "records", sent, batch())
        if records:
            self.accepting.keys.setdefault(collection, set()).update(*distinct)

    def get(self, collection: str, ids: Iterable[str], *, refusable: bool = False) -> list[Reply]:
        return self._replies("get", collection, list(map(self._id, ids)), ground=refusable and UNKNOWN_ID)

    def delete(self, collection: str, ids: Iterable[str], *, refusable: bool = False) -> None:
        with self._if_implemented():
            self.store.ask("delete", collection, list(map(self._id, ids)), may_refuse=refusable and UNKNOWN_ID)

    def search(self, collection: str, vector: list[float], k: int, where: Where | None) -> list[Reply]:
        # Another call may take a cosine whatever the metric is, as MMR does.
        no_cosine = "search" in self.chosen and self.accepting.has_zero
        sent, ground = list(vector), UNUSUAL if no_cosine else self._by_name(collection)
        if where:
            hits = self._filtered("search", collection, where, sent, k)
        else:
            hits = self._replies("search", collection, sent, k, None, ground=ground)
        self._check_unchanged("search", "vector", sent, vector)
        return hits

    def select(self, collection: str, where: Where) -> list[Reply]:
        return self._filtered("select", collection, where)

    def delete_where(self, collection: str, where: Where) -> None:
        self._filtered("delete_where", collection, where)

    def count(self, collection: str) -> int:
        reply = self.store.ask("count", collection, may_refuse=self._by_name(collection))
        return operator.index(reply) if hasattr(reply, "__index__") else expect(reply, int, "count")

    @contextmanager
    def _if_implemented(self) -> Iterator[None]:
        """Another of the library's calls is held to the rules of the usual one, unless it says that it is missing."""
        try:
            yield
        except (Raised, Refused) as error:
            if self.chosen and str(error).startswith("NotImplementedError"):
                raise Unimplemented(str(error)) from None
            raise

    def _check_unchanged(self, method: str, what: str, sent: object, original: object) -> None:
        with suppress(ValueError):  # NumPy raises it, if the store has put an array there
            if sent == original:
                return
        words = f"{method} changed the caller's {what} from {show(original)} to {show(sent)}"
        self.note(Departure(checks.arguments, what, words))

    def _by_name(self, collection: str) -> MayRefuse:
        return collection not in self.accepting.keys and UNUSUAL

    def _uuids(self, error: Exception) -> str:
        return checks.if_meant("ids=uuid") * (self.caps.ids == "any" and "uuid" in str(error).lower())

    def _filtered(self, method: str, collection: str, where: Where, *args: object) -> list[Reply]:
        try:
            sent = spelled(where, self.caps.dialect)
        except Unspellable as reason:
            raise Refused(str(reason)) from None
        kinds = (self.accepting.types[node.key] | {type(node.value)} for node in where.nodes() if node.op in RANGES)
        ground = _ACROSS_TYPES if any(str in each and len(each) > 1 for each in kinds) else UNUSUAL
        try:
            if method == "delete_where":
                with self._if_implemented():
                    self.store.ask(method, collection, sent, may_refuse=ground)
            replies = [] if method == "delete_where" else self._replies(method, collection, *args, sent, ground=ground)
        except Unimplemented:
            raise
        except Refused as refusal:
            if (advice := self.accepting.filter_advice(collection, where)) is not None:
                if method == "search":  # if it raises without the filter too, the filter is not what it refuses
                    self._replies(method, collection, *args, None, ground=method not in self.chosen and UNUSUAL)
                words = f"{method} where {filter_words(where)} raised {refusal}{advice}"
                self.note(Departure(checks.accepts, method, words))
            raise
        self._check_unchanged(method, "filter", sent, spelled(where, self.caps.dialect))
        if replies:
            self.accepting.answered.update((where.op, type(each)) for each in where.operands)
        return replies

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
        with self._if_implemented():
            replies = self.store.items(Reply, method, *args, may_refuse=ground)
        found = []
        for each in replies:
            try:
                vector = None if each.vector is None else list(map(float, each.vector))
                score = None if each.score is None else float(each.score)
            except (TypeError, ValueError, OverflowError):
                words = f"the vector {show(each.vector, 60)} and the score {show(each.score, 60)}"
                raise MalformedReply(f"{method} returned {words}; these take numbers") from None
            # A typed column gives null for a key that the record lacks.
            metadata = each.metadata and {
                key: value for key, value in each.metadata.items() if value is not None or key == NESTED
            }
            found.append(Reply(self.names.get(each.id, each.id), each.text, metadata, vector, score))
        return found


def _copy(metadata: Metadata) -> JsonObject:
    copy: JsonObject = dict(metadata)
    return deepcopy(copy) if NESTED in copy else copy
