"""After a write, read every collection back, and blame the rule that a difference breaks."""

from collections.abc import Sequence
from contextlib import suppress

from msgspec import Struct

from conformance.engine.check import AnyCheck
from conformance.stateful.model import Undecided
from conformance.stateful.refusals import Refused
from conformance.stateful.trace import Departure
from conformance.suites.vectors import checks
from conformance.suites.vectors.case import Record
from conformance.suites.vectors.client import Client, Reply
from conformance.suites.vectors.filters import PLAIN, typed_part
from conformance.suites.vectors.holdings import Holdings
from conformance.suites.vectors.story import collection_words, name_words, record_words

# What may be found under an id. None is no record.
Outcomes = list[Record | None]


class Write(Struct):
    call: str
    collection: str
    # The rule that a wrong outcome breaks, unless it is plainly another's.
    rule: AnyCheck
    # For each id that it touches. The outcome of a write that takes effect comes last.
    allowed: dict[str, Outcomes] = {}

    @property
    def is_open(self) -> bool:
        return any(len(outcomes) > 1 for outcomes in self.allowed.values())


def outcomes_of(
    holdings: Holdings, collection: str, records: Sequence[Record], *, may_skip: bool
) -> dict[str, Outcomes]:
    """If a batch repeats an id, any of its records may win."""
    held = holdings.held[collection]
    allowed: dict[str, Outcomes] = {}
    for record in records:
        old = held.get(record.id)
        own = allowed.setdefault(record.id, [old] if may_skip and old else [])
        merged = [
            holdings.over(each, record) for each in own[-1:] if each is not old and holdings.caps.upsert == "merge"
        ]
        own += [holdings.over(old, record), *merged]
    return allowed


def read_back(store: Client, holdings: Holdings, write: Write) -> dict[str, Record | None]:
    """Gives the outcome for each id that the write touched."""
    for other in holdings.others(write.collection):
        rule = checks.persistence if write.rule is checks.persistence else checks.isolation
        _read(store, holdings, Write(write.call, other, rule))
    return _read(store, holdings, write)


def _read(store: Client, holdings: Holdings, write: Write) -> dict[str, Record | None]:
    held, found = holdings.held[write.collection], {}
    call = f"after {write.call}, get in {collection_words(write.collection)}"
    for reply in _get(store, holdings, write):
        if reply.id in found:
            holdings.check_owner(write.collection, reply, f"{call} gave {name_words(reply.id)}")
            rule = checks.overwrites if write.rule is checks.read_back and reply.id in held else write.rule
            raise Departure(rule, "repeated", f"{call} gave {name_words(reply.id)} twice")
        found[reply.id] = reply
    chosen = {}
    for name in dict.fromkeys([*write.allowed, *held, *found]):
        got, outcomes = found.get(name), write.allowed.get(name) or [held.get(name)]
        fitting = [each for each in outcomes if _fits(holdings, got, each)]
        if not fitting:
            raise _departure(holdings, write, call, name, got)
        if len(fitting) > 1 and len(set(map(repr, fitting))) > 1:
            raise Undecided
        if name in write.allowed:
            chosen[name] = fitting[-1]
    return chosen


def _get(store: Client, holdings: Holdings, write: Write) -> list[Reply]:
    held = holdings.held[write.collection]
    sure = [name for name in holdings.ids if None not in (write.allowed.get(name) or [held.get(name)])]
    with suppress(Refused):
        return (
            store.get(write.collection, holdings.ids, refusable=len(sure) < len(holdings.ids)) if holdings.ids else []
        )
    # It refuses ids that it does not hold, so those in doubt are asked for one by one.
    replies = store.get(write.collection, sure) if sure else []
    for name in [name for name, outcomes in write.allowed.items() if None in outcomes]:
        with suppress(Refused):
            replies += store.get(write.collection, [name], refusable=True)
    return replies


def _fits(holdings: Holdings, reply: Reply | None, record: Record | None) -> bool:
    if reply is None or record is None:
        return reply is None and record is None
    return not holdings.difference(reply, record, whole=True)


def _departure(holdings: Holdings, write: Write, call: str, name: str, got: Reply | None) -> Departure:
    old, touched = holdings.held[write.collection].get(name), name in write.allowed
    wanted = next(filter(None, reversed(write.allowed.get(name, [old]))), None)
    rule, gave = write.rule, f"{call} gave {name_words(name)}"
    if got is None:
        assert wanted
        kind = "lost" if touched or rule in (checks.isolation, checks.persistence) else "lost-another"
        rule = checks.read_back if rule is checks.add and not old else rule
        return Departure(rule, _by_ids(kind, name, write), f"{call} did not give {record_words(wanted)}")
    holdings.check_digits(got, write.allowed.get(name, [old]), gave)
    if not (wanted or old):
        holdings.check_owner(write.collection, got, gave)
    if wanted is None:
        kind = "still-there" if old else "came-back" if name in holdings.past[write.collection] else "appeared"
        kind = "leak" if rule is checks.isolation and kind == "appeared" else kind
        return Departure(rule, _by_ids(kind, name, write), f"{gave}, which should not be there")
    difference = holdings.difference(got, wanted, whole=True)
    assert difference
    kind, words = difference.kind, f"{gave} with {difference.words}"
    if rule is checks.isolation or (not touched and rule is not checks.persistence):
        return Departure(rule, "changed" if rule is checks.isolation else "changed-another", words)
    if rule in (checks.read_back, checks.add):
        if not (old and (part := _stale_part(holdings, got, old, wanted))):
            typed = kind == "unusual-key" and got.metadata == typed_part(wanted.metadata)
            return Departure(checks.read_back, kind, words + checks.if_meant("columns=typed") * typed)
        rule, kind = (checks.add, "half-written") if rule is checks.add else (checks.overwrites, f"old-{part}")
        words += checks.if_meant("upsert=merge") * (kind == "old-key")
    return Departure(rule, "half-written" if rule in (checks.harmless_refusal, checks.threads) else kind, words)


def _by_ids(kind: str, name: str, write: Write) -> str:
    """What is unusual about the ids tells more than the outcome does."""
    if write.rule not in (checks.read_back, checks.deletes):
        return kind
    if not write.allowed:
        return "empty-list"
    named = [name] if name in write.allowed else [name, *write.allowed]
    return kind if all(map(PLAIN.fullmatch, named)) else "unusual-id"


def _stale_part(holdings: Holdings, got: Reply, old: Record, new: Record) -> str | None:
    if not holdings.difference(got, old, whole=True):
        return "record"
    if got.text == old.text != new.text:
        return "text"
    kept = [key for key, value in (got.metadata or {}).items() if old.metadata.get(key) == value]
    if stale := [key for key in kept if old.metadata[key] != new.metadata.get(key)]:
        return "value" if stale[0] in new.metadata else "key"
    vector = Reply(got.id, vector=got.vector)
    is_old = holdings.difference(vector, new, whole=False) and not holdings.difference(vector, old, whole=False)
    return "vector" if is_old else None
