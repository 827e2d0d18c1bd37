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
from conformance.suites.vectors.case import NESTED, Record
from conformance.suites.vectors.client import Reply
from conformance.suites.vectors.filters import PLAIN, alike, differ_in_last_digit, is_usual_key, oddity
from conformance.suites.vectors.story import collection_words, name_words, vector_words

# An approximate search must be exact in a collection that has never held more ids than this.
FEW = 10
LAST_DIGIT = "last-digit"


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

    def put(self, collection: str, name: str, record: Record | None) -> None:
        held = self.held[collection]
        if name in held and held[name] is not record:
            self.past[collection].setdefault(name, []).append(held.pop(name))
        if record:
            held[name] = record

    def note(self, records: Iterable[Record]) -> None:
        self.ids |= dict.fromkeys(record.id for record in records)

    def over(self, old: Record | None, new: Record) -> Record:
        """What an overwrite leaves."""
        return replace(new, metadata=old.metadata | new.metadata) if old and self.caps.upsert == "merge" else new

    def is_exact(self, collection: str) -> bool:
        return self.caps.search == "exact" or len(self.held[collection].keys() | self.past[collection].keys()) <= FEW

    def others(self, collection: str) -> list[str]:
        return [name for name, held in self.held.items() if name != collection and held]

    def difference(self, reply: Reply, record: Record, *, whole: bool) -> Difference | None:
        """A `whole` reply, which is what `get` gives, may leave out only the vector."""
        whole = whole and self.caps.payload
        if (whole or reply.text is not None) and (reply.text or "") != record.text:
            kind = "text" if PLAIN.fullmatch(record.text) else "unusual-text"
            return Difference(kind, f"the text {show(reply.text, 80)}, not {show(record.text, 80)}")
        got = reply.metadata or {}
        kind = self._metadata_kind(got, record.metadata) if whole or reply.metadata is not None else ""
        if kind in ("", LAST_DIGIT) and reply.vector is not None and not self.lawful_form(reply.vector, record.vector):
            return Difference("vector", f"the vector {vector_words(reply.vector)}, not {vector_words(record.vector)}")
        if not kind:
            return None
        # Of many keys, the message would otherwise show only those that agree.
        wanted = record.metadata
        same = {key for key in got if got[key] == wanted.get(key, ...)} if len(wanted) > len(COLUMNS) else set()
        ours, theirs = ({key: each[key] for key in each if key not in same} for each in (got, wanted))
        return Difference(kind, f"{show(ours)}, not {show(theirs)}" + f", beside {len(same)} other keys" * bool(same))

    def check_digits(self, reply: Reply, records: Iterable[Record | None], gave: str) -> None:
        """For a reply that is none of these records, but may be one of them apart from a float's last digit."""
        for record in filter(None, records):
            if (difference := self.difference(reply, record, whole=False)) and difference.kind == LAST_DIGIT:
                raise Departure(checks.exact_floats, "stored", f"{gave} with {difference.words}")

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
            self.check_digits(reply, [record], gave)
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
                raise Departure(checks.isolation, "leak", f"{gave}, which is a record of {collection_words(other)}")

    def lawful_form(self, got: list[float], wanted: list[float]) -> list[float] | None:
        """The vector as it was written, or normalized: whichever `got` is, apart from rounding."""
        if len(got) != len(wanted):
            return None
        if got == wanted or math.dist(got, wanted) <= 1e-5 * (length := math.hypot(*wanted)):
            return wanted
        unit = [value / (length or 1) for value in wanted]
        return unit if self.caps.metric == "cosine" and (not length or math.dist(got, unit) <= 1e-4) else None

    def _metadata_kind(self, got: Mapping[str, object], wanted: Mapping[str, object]) -> str:
        """How they differ; empty if they do not."""
        if got == wanted:
            return ""
        if NESTED in wanted and got.get(NESTED, ...) != wanted[NESTED]:
            # In a merge, null is the way to remove a key.
            if wanted[NESTED] is not None or NESTED in got or self.caps.upsert != "merge":
                return _scalars_kind(_scalars(got), _scalars(wanted)) or "nested-value"
        elif NESTED not in wanted and got.get(NESTED) is not None:
            return "extra-key"
        return _scalars_kind(_scalars(got), _scalars(wanted))


def _scalars(metadata: Mapping[str, object]) -> Mapping[str, object]:
    return {key: value for key, value in metadata.items() if key != NESTED}


def _scalars_kind(got: Mapping[str, object], wanted: Mapping[str, object]) -> str:
    unequal = [key for key in wanted if not _same_value(got.get(key), wanted[key])]
    if not (keys := [key for key in unequal if not differ_in_last_digit(got.get(key), wanted[key])]):
        return "extra-key" if len(got) > len(wanted) else LAST_DIGIT * bool(unequal)
    return (oddity(wanted[keys[0]]) or "metadata") if is_usual_key(keys[0]) else "unusual-key"


def _same_value(got: object, wanted: object) -> bool:
    """JSON may spell a large float as a whole number, with other digits than the float's exact ones."""
    return got == wanted or (isinstance(got, int) and isinstance(wanted, float) and alike(got, wanted))
