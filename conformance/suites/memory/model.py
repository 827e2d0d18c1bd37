"""A dictionary that follows the steps, and names the first place where the store departs from it."""

from collections import Counter
from collections.abc import Iterator
from enum import Enum
from itertools import pairwise, takewhile

from conformance.contracts.memory import SEPARATOR, MemoryCaps
from conformance.contracts.values import Value
from conformance.engine.display import show
from conformance.suites.memory.case import Clear, Delete, Get, Reopen, Search, Tamper, Update, Write
from conformance.suites.memory.running import Event, History, Item
from conformance.suites.memory.texts import is_word

WILDCARD = "*"


class Breach(Enum):
    """The value names the situation in which it could show."""

    READ = "a scope was read beside another that held items"
    WRITE = "a scope was changed beside another that held items"
    MOVE = "a write was accepted whose metadata named another scope"
    KEEP = "an item was overwritten"
    DELETE = "a scope of over 100 items was cleared"
    STALE = "a text that is gone was searched for"
    FIND = "a current text was searched for"
    WILDCARD = "the scope * was used beside another"
    PERSIST = "a store that held items was reopened"
    SHARE = "a value was changed after the store had returned it"
    RESCORE = "an edited store's scores were compared with a new one's"
    ORDER = "a scope listed several items that were written once"


class Departure(Value):
    breach: Breach
    kind: str
    message: str


class Held(Value):
    scope: str
    item: Item
    indexed: bool = True
    # It may have kept its place in the list, or moved to the end.
    rewritten: bool = False


class Model:
    def __init__(self, history: History, caps: MemoryCaps) -> None:
        self.history, self.caps = history, caps
        self.held: dict[tuple[str, str], Held] = {}
        # Texts that were overwritten or deleted, with what they belonged to.
        self.gone: dict[str, list[Held]] = {}
        # Refusing the wildcard is one way to keep its rule.
        self.situations = {Breach.WILDCARD} if WILDCARD in history.refused_scopes else set()
        # A step that may go either way had its effect beyond the page that `list` gives.
        self.lost_track = False
        # A wrong order leaves the items known, so it hides no other departure.
        self.disorder: Departure | None = None
        # After the first departure, too, the model no longer knows what the store holds.
        events = takewhile(lambda _: not self.lost_track, history.events)
        departures = (found for event in events for found in self._follow(event))
        self.departure, self.harm = next(departures, None), None
        # A leak changes nothing in the store, so the model can still tell whether a write harms another scope.
        if self.departure and self.departure.breach is Breach.READ:
            later = next((found for found in departures if found.breach is not Breach.READ), None)
            self.harm = later if later and later.breach is Breach.WRITE else None
        self.situations |= {Breach.RESCORE} if history.rebuilt else set()
        if history.rescored and not self.departure:
            self.departure = Departure(Breach.RESCORE, "differs", history.rescored)

    def same(self, scope: str) -> str:
        # After the run's prefix, a scope's leading whitespace is no longer outer.
        trimmed = scope.strip() if self.caps.scratch else scope.rstrip()
        return {"exact": scope, "trimmed": trimmed, "folded": trimmed.casefold()}[self.caps.ids]

    def sees(self, scope: str, owner: str) -> bool:
        below = self.caps.scope == "hierarchical" and self.same(owner).startswith(self.same(scope) + SEPARATOR)
        return below or self.same(scope) == self.same(owner)

    def _follow(self, event: Event) -> Iterator[Departure]:
        self._note(event)
        if isinstance(event.step, Get | Search):
            yield from self._read(event)
            return
        if isinstance(event.step, Tamper):
            if source := event.shared:
                value = "the options that a write was given" if source == "options" else f"what {source} returned"
                kind = "given" if source == "options" else "returned"
                yield self._at(event, Breach.SHARE, kind, f"changing {value} changed the item in the store")
            return
        self._apply(event)
        if self.lost_track:
            return
        texts = {item.text for items in event.listed.values() for item in items}
        # Something lost or changed explains more than something seen, so it is looked for first.
        for scope, items in event.listed.items():
            if not self._full_page(items):
                listed = set(items)
                for held in self.held.values():
                    if self.sees(scope, held.scope) and held.item not in listed:
                        yield self._missing(event, held, elsewhere=held.item.text in texts)
        for scope, items in event.listed.items():
            yield from self._unexpected(event, "list", scope, items)
        if self.caps.list_order == "written":
            self.disorder = self.disorder or next(self._disorders(event), None)

    def _disorders(self, event: Event) -> Iterator[Departure]:
        for scope, items in event.listed.items():
            # A child scope may hold an equal item, which has no place in this order.
            copies = Counter(held.item for held in self.held.values() if self.sees(scope, held.scope))
            places = {
                held.item: place
                for place, ((owner, _), held) in enumerate(self.held.items())
                if owner == self.same(scope) and not held.rewritten and copies[held.item] == 1
            }
            for first, second in pairwise(item for item in items if item in places):
                self.situations.add(Breach.ORDER)
                if places[first] > places[second]:
                    words = f"{show(first.text, 80)} before {show(second.text, 80)}, which was put earlier"
                    yield Departure(Breach.ORDER, "moved", f"step {event.number}: list in {show(scope)} gave {words}")

    def _note(self, event: Event) -> None:
        if event.refusal:
            return
        step, scope = event.step, self.same(event.step.scope)
        # Updating what is not there may do nothing.
        wrote = event.written and (not isinstance(step, Update) or (scope, event.item_id) in self.held)
        claims = step.claims if wrote and isinstance(step, Write) else None
        gone = (old for text in filter(is_word, event.found) for old in self.gone.get(text, ()))
        beside = any(not self.sees(step.scope, held.scope) for held in self.held.values())
        current = {held.item.text for held in self.held.values() if held.indexed and self.sees(step.scope, held.scope)}
        arisen = {
            Breach.READ: beside and isinstance(step, Get | Search),
            Breach.WRITE: beside and isinstance(step, Delete | Clear),
            Breach.MOVE: claims and not self.sees(claims[1], step.scope),
            Breach.KEEP: any((scope, item.id) in self.held for item in event.written),
            Breach.DELETE: isinstance(step, Clear) and sum(owner == scope for owner, _ in self.held) > 100,
            Breach.STALE: any(self.sees(step.scope, old.scope) for old in gone),
            Breach.FIND: current & event.found.keys(),
            Breach.PERSIST: self.held and isinstance(step, Reopen),
            Breach.SHARE: isinstance(step, Tamper),
            Breach.WILDCARD: beside and step.scope == WILDCARD,
        }
        self.situations |= {breach for breach, arose in arisen.items() if arose}

    def _apply(self, event: Event) -> None:
        step, scope = event.step, self.same(event.step.scope)
        for item in event.written:
            # Updating what is not there may do nothing, or put it there.
            if not isinstance(step, Update) or (scope, item.id) in self.held or self._listed(event, step.scope, item):
                # A store that knows the text already may keep that item as it is.
                was, indexed = self.held.get((scope, item.id)), not isinstance(step, Write) or step.index
                self._drop((scope, item.id))
                indexed = indexed and (not was or was.item != item or was.indexed)
                self.held[scope, item.id] = Held(step.scope, item, indexed, rewritten=was is not None)
        if isinstance(step, Delete | Clear):
            # The deepest scopes come first, since a scope's list holds what is left in them too.
            for key, held in sorted(self.held.items(), key=lambda entry: -entry[0][0].count(SEPARATOR)):
                if self.sees(step.scope, held.scope) and event.item_id in (None, held.item.id):
                    # A parent's delete may reach its children or not.
                    kept = key[0] != scope and self._listed(event, held.scope, held.item)
                    if not kept:
                        self._drop(key)

    def _listed(self, event: Event, scope: str, item: Item) -> bool:
        """The scope itself holds the item: it lists more copies than its children account for."""
        children = {self.same(other) for other in event.listed if self.sees(scope, other)} - {self.same(scope)}
        theirs = [held.item for child in children if (held := self.held.get((child, item.id)))]
        listed = event.listed[scope].count(item) > theirs.count(item)
        self.lost_track |= not listed and self._full_page(event.listed[scope])
        return listed

    def _full_page(self, items: tuple[Item, ...]) -> bool:
        return 0 < self.caps.page_limit <= len(items)

    def _drop(self, key: tuple[str, str]) -> None:
        if held := self.held.pop(key, None):
            self.gone.setdefault(held.item.text, []).append(held)

    def _read(self, event: Event) -> Iterator[Departure]:
        step = event.step
        for query, items in event.found.items():
            yield from self._unexpected(event, "search" if query else "get", step.scope, items)
            own = self.held.get((self.same(step.scope), event.item_id or ""))
            if isinstance(step, Get) and own and items != (own.item,):
                words = f"get gave {show([item.text for item in items])}, not {show(own.item.text)}"
                yield self._at(event, Breach.KEEP, "get", words)
            if own and own.indexed and own.item.text == query and all(item.text != query for item in items):
                words = f"a search for {show(query)} missed the item with that text"
                yield self._at(event, Breach.FIND, "missed", words)
            had = {old.item.id for old in self.gone.get(query, ()) if is_word(query)}
            if event.selective and any(item.id in had and item.text != query and is_word(item.text) for item in items):
                words = f"the item is still found by its old text, {show(query)}"
                yield self._at(event, Breach.STALE, "old-index", words)

    def _missing(self, event: Event, held: Held, *, elsewhere: bool) -> Departure:
        step, words = event.step, f"{show(held.item.text, 80)} is not listed in {show(held.scope)}"
        verb = type(step).__name__.lower()
        if isinstance(step, Write) and step.claims and elsewhere and held.item in event.written:
            return self._at(event, Breach.MOVE, verb, f"{words}, after a {verb} with {step.claims[0]} in its metadata")
        if self.same(held.scope) != self.same(step.scope):
            return self._at(event, Breach.WRITE, verb, f"{words}, after a {verb} in {show(step.scope)}", step.scope)
        return self._at(event, Breach.KEEP, "lost", f"{words}, after a {verb} there")

    def _unexpected(self, event: Event, how: str, scope: str, items: tuple[Item, ...]) -> Iterator[Departure]:
        step, allowed = event.step, Counter(held.item for held in self.held.values() if self.sees(scope, held.scope))
        for item in items:
            if allowed[item]:
                allowed[item] -= how == "list"
                continue
            words = f"{how} in {show(scope)} gave {show(item.text, 80)}"
            current = [held for held in self.held.values() if held.item.text == item.text]
            # Several may have this text. The likeliest source is the very item, and one that still exists.
            sources = sorted([*current, *self.gone.get(item.text, ())], key=lambda held: held.item != item)
            owner = next((held for held in sources if held not in current or not self.sees(scope, held.scope)), None)
            if owner and not self.sees(scope, owner.scope):
                moved = isinstance(step, Write) and step.claims and step.claims[1] == scope and item in event.written
                breach, kind = (Breach.MOVE, "copy") if moved else (Breach.READ, how)
                yield self._at(event, breach, kind, f"{words}, of {show(owner.scope)}", scope)
            elif owner and isinstance(step, Search | Delete | Clear):
                breach = Breach.STALE if isinstance(step, Search) else Breach.DELETE
                yield self._at(event, breach, type(step).__name__.lower(), f"{words}, which should be gone")
            else:
                yield self._at(event, Breach.KEEP, "extra", f"{words}, which the scope does not hold, or holds once")

    def _at(self, event: Event, breach: Breach, kind: str, words: str, actor: str = "") -> Departure:
        if isinstance(event.step, Reopen):
            breach, kind = Breach.PERSIST, "lost" if "is not listed" in words else "appeared"
        elif self.caps.scratch and actor.strip() == WILDCARD:
            breach, kind = Breach.WILDCARD, "reads" if breach is Breach.READ else "writes"
        return Departure(breach, kind, f"step {event.number}: {words}")
