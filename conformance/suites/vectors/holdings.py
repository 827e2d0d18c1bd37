"""What a store should hold, and how a reply differs from that."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from conformance.contracts.vectors import COLUMNS, VectorCaps
from conformance.engine.display import show
from conformance.stateful.trace import Departure
from conformance.suites.vectors import checks
from conformance.suites.vectors.case import Record
from conformance.suites.vectors.client import Reply
from conformance.suites.vectors.filters import PLAIN, alike, oddity
from conformance.suites.vectors.story import name_words, vector_words

# An approximate search must be exact in a collection that has never held more ids than this.
FEW = 10


class Difference(NamedTuple):
    kind: str
    words: str


class Holdings:
    def __init__(self, caps: VectorCaps) -> None:
        self.caps = caps
        self.held: dict[str, dict[str, Record]] = defaultdict(dict)
        # By collection and id: the records that were overwritten or deleted.
        self.past: dict[str, dict[str, list[Record]]] = defaultdict(dict)
        # Every id that a write named, in any collection.
        self.ids: dict[str, None] = {}
        # The keys that have been given anything but a string.
        self._other_types: set[str] = set()

    def put(self, collection: str, name: str, record: Record | None) -> None:
        held = self.held[collection]
        if name in held and held[name] is not record:
            self.past[collection].setdefault(name, []).append(held.pop(name))
        if record:
            held[name] = record

    def note(self, records: Iterable[Record]) -> None:
        for record in records:
            self.ids[record.id] = None
            self._other_types.update(key for key, value in record.metadata.items() if not isinstance(value, str))

    def over(self, old: Record | None, new: Record) -> Record:
        """What an overwrite leaves."""
        return replace(new, metadata=old.metadata | new.metadata) if old and self.caps.upsert == "merge" else new

    def is_plain(self, record: Record) -> bool:
        """Whether every store must take it."""
        strings = (record.id, record.text, *record.metadata.values())
        return (
            bool(record.metadata)
            and any(record.vector)
            and all(COLUMNS.get(key) is str and key not in self._other_types for key in record.metadata)
            and all(isinstance(each, str) and PLAIN.fullmatch(each) for each in strings)
        )

    def is_exact(self, collection: str) -> bool:
        return self.caps.search == "exact" or len(self.held[collection].keys() | self.past[collection].keys()) <= FEW

    def others(self, collection: str) -> list[str]:
        return [name for name, held in self.held.items() if name != collection and held]

    def difference(self, reply: Reply, record: Record, *, whole: bool) -> Difference | None:
        """A `whole` reply, which is what `get` gives, may leave out only the vector."""
        if (whole or reply.text is not None) and (reply.text or "") != record.text:
            kind = "text" if PLAIN.fullmatch(record.text) else "unusual-text"
            return Difference(kind, f"the text {show(reply.text, 80)}, not {show(record.text, 80)}")
        got = reply.metadata or {}
        if (whole or reply.metadata is not None) and (kind := _metadata_kind(got, record.metadata)):
            return Difference(kind, f"{show(got)}, not {show(record.metadata)}")
        if reply.vector is not None and not self._same_vector(reply.vector, record.vector):
            return Difference("vector", f"the vector {vector_words(reply.vector)}, not {vector_words(record.vector)}")
        return None

    def check_replies(self, collection: str, replies: list[Reply], call: str, *, whole: bool = False) -> None:
        """Each reply is a record that the collection holds now, and comes once."""
        held, seen = self.held[collection], set()
        for reply in replies:
            record = held.get(reply.id)
            difference = record and self.difference(reply, record, whole=whole)
            if record and not difference and reply.id not in seen:
                seen.add(reply.id)
                continue
            gave = f"{call} gave {name_words(reply.id)}"
            if reply.id in seen:
                self.check_owner(collection, reply, gave)
                rule = checks.overwrites if reply.id in self.past[collection] else checks.read_back
                raise Departure(rule, "repeated", f"{gave} twice")
            past = self.past[collection].get(reply.id, [])
            stale = any(not self.difference(reply, old, whole=whole) for old in past)
            if not stale:
                self.check_owner(collection, reply, gave)
            if not difference:
                if past:
                    raise Departure(checks.deletes, "still-found", f"{gave}, which was deleted")
                raise Departure(checks.read_back, "unknown-id", f"{gave}, which was never written")
            if stale:
                raise Departure(checks.overwrites, "stale-hit", f"{gave} as it was before: {difference.words}")
            raise Departure(checks.read_back, f"hit-{difference.kind}", f"{gave} with {difference.words}")

    def check_owner(self, collection: str, reply: Reply, gave: str) -> None:
        """For a reply that does not belong in this collection."""
        for other in self.others(collection):
            if (record := self.held[other].get(reply.id)) and not self.difference(reply, record, whole=False):
                raise Departure(checks.isolation, "leak", f"{gave}, which is a record of {other}")

    def _same_vector(self, got: list[float], wanted: list[float]) -> bool:
        if got == wanted:
            return True
        if len(got) != len(wanted):
            return False
        length = math.hypot(*wanted)
        if math.dist(got, wanted) <= 1e-5 * length:
            return True
        return self.caps.metric == "cosine" and (not length or math.dist(got, [x / length for x in wanted]) <= 1e-4)


def _metadata_kind(got: Mapping[str, object], wanted: Mapping[str, object]) -> str:
    """How they differ; empty if they do not."""
    if got == wanted:
        return ""
    if not (keys := [key for key in wanted if not _same_value(got.get(key), wanted[key])]):
        return "extra-key" if len(got) > len(wanted) else ""
    return "unusual-key" if keys[0] not in COLUMNS else oddity(wanted[keys[0]]) or "metadata"


def _same_value(got: object, wanted: object) -> bool:
    """JSON may spell a large float as a whole number, with other digits than the float's exact ones."""
    return got == wanted or (isinstance(got, int) and isinstance(wanted, float) and alike(got, wanted))
