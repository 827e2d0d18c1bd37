"""The caller's metadata. A store may ignore it, but what it shows must be the scope's own, and as it was given."""

from collections.abc import Iterator, Mapping
from typing import Any

from conformance.contracts.values import JsonObject, Value
from conformance.engine.display import show
from conformance.stateful.store import Store
from conformance.stateful.trace import Departure
from conformance.suites.memory import checks
from conformance.suites.memory.case import NOTE, Reopen, Write
from conformance.suites.memory.holdings import Event, Holdings, departure_at
from conformance.suites.memory.tampering import dicts_in


class Note(Value):
    scope: str
    item_id: str
    metadata: JsonObject


class Notes:
    def __init__(self, holdings: Holdings) -> None:
        self.holdings = holdings
        # Each by its word: all that were written, those that the store showed last time, and those of deleted items.
        self.written: dict[str, Note] = {}
        self.shown: set[str] = set()
        self.deleted: set[str] = set()

    def record(self, event: Event) -> None:
        if isinstance(step := event.step, Write) and event.written and (metadata := step.noted(event.number)):
            self.written[metadata[NOTE]] = Note(step.scope, event.written[0].id, metadata)

    def departures(self, event: Event, store: Store) -> Iterator[Departure]:
        """It reads again, since the model keeps only each item's id and text."""
        known, step, shown = self.holdings, event.step, set[str]()
        self.deleted |= {word for word, note in self.written.items() if not known.at(note.scope, note.item_id)}
        ids = sorted({note.item_id for note in self.written.values()})
        for scope in event.listed if self.written else ():
            got = [store.ask("get", scope, each) for each in ids if known.at(scope, each)]
            listed = store.items(object, "list", scope)
            for holder in dicts_in([each for each in (*listed, *got) if not _is_bare(each)]):
                if not isinstance(word := holder.get(NOTE), str) or not (note := self.written.get(word)):
                    continue
                shown.add(word)
                words = f"an item in {show(scope)} has the metadata {show(word)}"
                if not known.sees(scope, note.scope):
                    words += f", of {show(note.scope)}"
                    yield departure_at(event, checks.read_isolation, "metadata", words, scope)
                elif word in self.deleted:
                    yield departure_at(event, checks.deletes, "metadata", f"{words}, which should be gone")
                for key, value in note.metadata.items():
                    if key not in holder or not _equal(value, holder[key]):
                        back = show(holder[key]) if key in holder else "nothing"
                        words = f"the metadata {key} was given as {show(value)}, and came back as {back}"
                        yield departure_at(event, checks.keeps, "metadata", words)
        for word in sorted(self.shown - shown - self.deleted):
            words = f"an item in {show(owner := self.written[word].scope)} lost its metadata"
            if known.is_full_page(event.listed[owner]):
                continue
            if isinstance(step, Reopen):
                yield Departure(checks.persistence, "metadata", f"step {event.number}: {words}, after a reopen")
            elif not known.sees(step.scope, owner):
                words += f", after the {step.verb} in {show(step.scope)}"
                yield departure_at(event, checks.write_isolation, "metadata", words, step.scope)
        self.shown = shown


def _is_bare(item: object) -> bool:
    """It has only its id and text, so a long list of such items need not be walked through."""
    return type(item) is dict and item.keys() == {"id", "text"}


def _equal(given: Any, got: Any) -> bool:
    """As in JSON: a tuple is a list and 1.0 is 1, but `true` is no number."""
    if isinstance(given, list | tuple):
        return isinstance(got, list | tuple) and len(given) == len(got) and all(map(_equal, given, got))
    if isinstance(given, dict):
        same_keys = isinstance(got, Mapping) and given.keys() == got.keys()
        return same_keys and all(_equal(value, got[key]) for key, value in given.items())
    return bool(given == got) and isinstance(given, bool) == isinstance(got, bool)
