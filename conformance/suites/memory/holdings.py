"""A dictionary of what each scope should hold, and how a store's answer departs from it."""

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from conformance.contracts.memory import SEPARATOR, MemoryCaps
from conformance.contracts.values import Foreign, JsonObject, Value
from conformance.engine.check import AnyCheck
from conformance.engine.display import show
from conformance.stateful.model import Undecided
from conformance.stateful.trace import Departure
from conformance.suites.memory import checks
from conformance.suites.memory.case import (
    WILDCARD,
    AnyStep,
    Clear,
    Delete,
    DeleteWhere,
    Fill,
    Put,
    Reopen,
    Search,
    SearchWhere,
    Update,
    Write,
)


class Item(Foreign):
    id: str
    text: str


class Held(Value):
    scope: str
    item: Item
    indexed: bool = True
    # It may have kept its place in the list, or moved to the end.
    rewritten: bool = False
    # That of each write that it has had.
    metadata: tuple[JsonObject, ...] = ()


class Event(Struct):
    """One step, as far as it has run."""

    number: int
    step: AnyStep
    # The id that the step named, and the items that it wrote.
    item_id: str | None = None
    written: list[Item] = []
    # What each of the case's scopes listed afterwards.
    listed: dict[str, tuple[Item, ...]] = {}
    # For a delete by a filter, the scope and id of each item that it must take (True) or may take.
    matched: dict[tuple[str, str], bool] = {}
    # The embedder failed during the write.
    failing: bool = False


class Holdings:
    def __init__(self, caps: MemoryCaps) -> None:
        self.caps = caps
        self.held: dict[tuple[str, str], Held] = {}
        # Texts that were overwritten or deleted, with what they belonged to.
        self.gone: dict[str, list[Held]] = {}
        # The ids and texts that a departure has left in doubt. All else is still judged, so one fault hides no other.
        self.doubted: set[str] = set()
        # Those that showed in another scope. A leak changes nothing, so a write can still be seen to harm them.
        self.leaked: set[str] = set()
        # What another client wrote, and beside which scope.
        self.foreign: dict[Item, str] = {}

    def same(self, scope: str) -> str:
        ids = self.caps.ids
        return scope if ids == "exact" else scope.strip() if ids == "trimmed" else scope.strip().casefold()

    def sees(self, scope: str, owner: str) -> bool:
        below = self.caps.scope == "hierarchical" and self.same(owner).startswith(self.same(scope) + SEPARATOR)
        return below or self.same(scope) == self.same(owner)

    def is_ambiguous(self, scope: str, others: Sequence[str]) -> bool:
        """A store that folds case need not trim too, nor take `ß` for `ss`."""
        near = (other != scope and (self.sees(scope, other) or self.sees(other, scope)) for other in others)
        return self.caps.ids == "folded" and self.same(scope) != scope.lower() and any(near)

    def advice(self, scope: str, owner: str) -> str:
        """The capability under which `scope` may reach the items of `owner`, if there is one."""
        for key, value in (("ids", "trimmed"), ("ids", "folded"), ("scope", "hierarchical")):
            if Holdings(replace(self.caps, **{key: value})).sees(scope, owner):
                return declare(f"{key}={value}")
        return ""

    def seen_by(self, scope: str) -> list[Held]:
        if self.caps.scope == self.caps.ids == "exact":  # most runs ask this very often
            return [held for held in self.held.values() if held.scope == scope]
        owners = {owner for owner in {held.scope for held in self.held.values()} if self.sees(scope, owner)}
        return [held for held in self.held.values() if held.scope in owners]

    def at(self, scope: str, item_id: str | None) -> Held | None:
        return self.held.get((self.same(scope), item_id or ""))

    def is_sure(self, item: Item) -> bool:
        return self.doubted.isdisjoint((item.id, item.text)) and self.leaked.isdisjoint((item.id, item.text))

    def is_full_page(self, items: Sequence[Item]) -> bool:
        return 0 < self.caps.page_limit <= len(items)

    def apply(self, event: Event) -> None:
        step, scope = event.step, self.same(event.step.scope)
        for item in event.written:
            # Updating what is not there may do nothing, or put it there.
            if not isinstance(step, Update) or (scope, item.id) in self.held or self._listed(event, step.scope, item):
                # A store that knows the text already may keep that item as it is.
                was, indexed = self.held.get((scope, item.id)), not isinstance(step, Write) or step.index
                self._drop((scope, item.id))
                indexed = indexed and (not was or was.item != item or was.indexed)
                metadata = (*(was.metadata if was else ()), step.noted(event.number) if isinstance(step, Write) else {})
                self.held[scope, item.id] = Held(step.scope, item, indexed, was is not None, metadata)
        if isinstance(step, Delete | Clear | DeleteWhere):
            # The deepest scopes come first, since a scope's list holds what is left in them too.
            for key, held in sorted(self.held.items(), key=lambda entry: -entry[0][0].count(SEPARATOR)):
                if isinstance(step, DeleteWhere) and key not in event.matched:
                    continue
                if self.sees(step.scope, held.scope) and event.item_id in (None, held.item.id):
                    # A parent's delete may reach its children or not.
                    due = key[0] == scope and event.matched.get(key, True)
                    if due or not self._listed(event, held.scope, held.item):
                        self._drop(key)

    def departures(self, event: Event) -> Iterator[Departure]:
        """Of the lists after a step. Something lost or changed explains more than something seen, so it comes first."""
        for scope, items in event.listed.items():
            listed = set(items)
            for held in () if self.is_full_page(items) else self.seen_by(scope):
                if (item := held.item) in listed:
                    continue
                if self.doubted.isdisjoint((item.id, item.text)):
                    departure = self._missing(event, held)
                    if self.is_sure(item) or departure.rule in (checks.write_isolation, checks.wildcard):
                        yield departure
                # Also if its text was in doubt already, since an update would give it one that is not.
                self.doubted |= {item.id, item.text}
        for scope, items in event.listed.items():
            for item, departure in self.unexpected(event, "list", scope, items):
                leaks = departure.rule in (checks.read_isolation, checks.wildcard)
                (self.leaked if leaks else self.doubted).update((item.id, item.text))
                yield departure

    def written_once(self, scope: str, items: Sequence[Item]) -> list[tuple[int, Item]]:
        """Those of a list's items, each with its place in the order in which they were put."""
        if len(items) < 2:
            return []
        own, seen = self.same(scope), self.seen_by(scope)
        # A child scope may hold an equal item, which has no place in this order.
        copies = Counter([held.item for held in seen])
        places = {
            held.item: place
            for place, held in enumerate(seen)
            if not held.rewritten and self.same(held.scope) == own and copies[held.item] == 1
        }
        unsure = self.doubted or self.leaked
        return [(places[item], item) for item in items if item in places and (not unsure or self.is_sure(item))]

    def unexpected(self, event: Event, how: str, scope: str, items: Sequence[Item]) -> Iterator[tuple[Item, Departure]]:
        own = [held.item for held in self.seen_by(scope)]
        if list(items) == own:  # as nearly all lists are
            return
        step, allowed = event.step, Counter(own)
        for item in items:
            if allowed[item]:
                allowed[item] -= 1
                continue
            if not self.is_sure(item):
                continue
            words = f"{how} in {show(scope)} gave {show(item.text, 80)}"
            if item in self.foreign:
                yield item, departure_at(event, checks.read_isolation, "foreign", f"{words}, of another client", scope)
                continue
            if how.startswith("search") and item in allowed:
                yield item, departure_at(event, checks.search_finds, "repeated", f"{words} more than once")
                continue
            current = [held for held in self.held.values() if held.item.text == item.text]
            # Several may have this text. The likeliest source is the very item, and one that still exists.
            sources = sorted([*current, *self.gone.get(item.text, ())], key=lambda held: held.item != item)
            owner = next((held for held in sources if held not in current or not self.sees(scope, held.scope)), None)
            if owner and not self.sees(scope, owner.scope):
                moved = isinstance(step, Write) and step.claims and step.claims[1] == scope and item in event.written
                rule, kind = (checks.no_move, "copy") if moved else (checks.read_isolation, how)
                words += f", of {show(owner.scope)}{self.advice(scope, owner.scope)}"
                yield item, departure_at(event, rule, kind, words, scope)
            elif owner and isinstance(step, Search | SearchWhere | Delete | Clear | DeleteWhere):
                rule = checks.search_current if how.startswith("search") else checks.deletes
                yield item, departure_at(event, rule, step.verb, f"{words}, which should be gone")
            else:
                words += ", which the scope does not hold, or holds once"
                yield item, departure_at(event, checks.keeps, "extra", words)

    def _missing(self, event: Event, held: Held) -> Departure:
        step, words = event.step, f"{show(held.item.text, 80)} is not listed in {show(held.scope)}"
        verb = step.verb
        if isinstance(step, Reopen):
            return Departure(checks.persistence, "lost", f"step {event.number}: {words}, after a reopen")
        texts = (item.text for items in event.listed.values() for item in items)
        if isinstance(step, Write) and step.claims and held.item in event.written and held.item.text in texts:
            words += f", after the {verb} with {step.claims[0]} in its metadata"
            return departure_at(event, checks.no_move, verb, words)
        if self.same(held.scope) != self.same(step.scope):
            words += f", after the {verb} in {show(step.scope)}{self.advice(step.scope, held.scope)}"
            return departure_at(event, checks.write_isolation, verb, words, step.scope)
        words += f", after the {verb} there"
        if 1 < (page := len(event.listed[held.scope])) < len(self.seen_by(held.scope)) and isinstance(step, Put | Fill):
            words += f", where {page} items are listed{declare(f'page_limit={page}')}"
        return departure_at(event, checks.keeps, "lost", words)

    def _listed(self, event: Event, scope: str, item: Item) -> bool:
        """The scope itself holds the item: it lists more copies than its children account for."""
        children = {self.same(other) for other in event.listed if self.sees(scope, other)} - {self.same(scope)}
        theirs = [held.item for child in children if (held := self.held.get((child, item.id)))]
        listed = event.listed[scope].count(item) > theirs.count(item)
        if not listed and self.is_full_page(event.listed[scope]):
            raise Undecided  # the step had its effect, or none, beyond the page that `list` gives
        return listed

    def _drop(self, key: tuple[str, str]) -> None:
        if held := self.held.pop(key, None):
            self.gone.setdefault(held.item.text, []).append(held)


def declare(capability: str) -> str:
    return f"; if that is meant, declare --cap {capability}"


def departure_at(event: Event, rule: AnyCheck, kind: str, words: str, actor: str = "") -> Departure:
    if isinstance(event.step, Reopen):
        rule, kind = checks.persistence, "appeared"
    elif actor.strip() == WILDCARD:
        rule, kind = checks.wildcard, "reads" if rule is checks.read_isolation else "writes"
    elif event.failing and rule in (checks.keeps, checks.search_finds):
        rule, words = checks.failed_write, f"the embedder failed, and {words}"
    elif isinstance(event.step, DeleteWhere) and rule in (checks.keeps, checks.deletes):
        rule, kind = checks.filters, "delete-missed" if rule is checks.deletes else "delete-extra"
    return Departure(rule, kind, f"step {event.number}: {words}")
