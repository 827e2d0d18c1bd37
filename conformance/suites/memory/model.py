"""Play steps on a memory, and list every scope of the case after each write."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import pairwise, product
from typing import Self

from conformance.contracts.memory import MemoryCaps
from conformance.contracts.values import Json, JsonObject, MalformedReply, Unavailable
from conformance.engine.calling import Raised, expect
from conformance.engine.display import show
from conformance.stateful.model import Fresh, Model
from conformance.stateful.refusals import UNKNOWN_ID, UNUSUAL, MayRefuse, Refused
from conformance.stateful.store import Store
from conformance.stateful.trace import Departure
from conformance.suites.memory import (
    calls,
    checks,
    filters,
    grounds,
    paging,
    rebuilding,
    searching,
    surroundings,
    tampering,
)
from conformance.suites.memory.case import (
    WILDCARD,
    AnyStep,
    Clear,
    Delete,
    Fill,
    Get,
    OtherClient,
    Pages,
    Put,
    Rank,
    Reopen,
    Search,
    Steps,
    Tamper,
    Update,
    Where,
    Write,
)
from conformance.suites.memory.causes import explain
from conformance.suites.memory.holdings import Event, Holdings, Item, declare, departure_at
from conformance.suites.memory.notes import Notes
from conformance.suites.memory.scopes import judge_listed
from conformance.suites.memory.texts import is_word, queries, text_for, word_in

_NONSENSE = text_for(-1)
# With more scopes than this, all are listed only after the last of a run of puts.
_FEW_SCOPES = 7


class Memories(Model[Steps, MemoryCaps]):
    def __init__(self, store: Store, case: Steps, caps: MemoryCaps) -> None:
        super().__init__(store, case, caps)
        self.holdings, self.scopes = Holdings(caps), case.scopes
        self.notes = Notes(self.holdings)
        # The scopes in which the store refused to write.
        self.closed: list[str] = []
        # The keys that were put for each scope and id.
        self.keys: dict[tuple[str, str], set[str]] = {}
        # By the number that the steps give an item: its id, its last write's options, and all the texts it has had.
        self.ids: dict[int, str] = {}
        self.options: dict[int, JsonObject] = {}
        self.texts: dict[int, list[str]] = {}
        self.event: Event | None = None
        self.scores: rebuilding.Scores = {}

    def play(self, steps: Sequence[AnyStep]) -> Self:
        scopes = [scope for scope in self.scopes if not self.holdings.is_ambiguous(scope, self.scopes)]
        self.closed = refused = [scope for scope in scopes if self._refuses(scope)]
        self.scopes = [scope for scope in scopes if scope not in refused]
        super().play(steps)
        self.trace.answers["refusedScopes"] = sorted(refused)
        self.saw(checks.STARRED, WILDCARD in refused)  # that is one way to keep its rule
        judge_listed(self)
        if self.is_sound and rebuilding.is_comparable(steps, self.trace, self.holdings):
            with suppress(Unavailable):
                self.scores = rebuilding.scores_of(self.store, self.holdings)
        return self

    def conclude(self, fresh: Fresh[Steps]) -> None:
        self.saw(checks.RESCORED, self.scores)
        if self.scores and (words := rebuilding.difference(self.scores, lambda: fresh(self.case), self.holdings)):
            self.note(Departure(checks.as_rebuilt, "differs", words))
        explain(self, fresh)

    @property
    def is_sound(self) -> bool:
        """Nothing has departed from the model, but for the order of a list, which few stores promise."""
        return self.trace.departures.keys() <= {checks.list_order.id}

    def label(self, number: int, step: AnyStep) -> str:
        return f"step {number:02}"

    def look(self) -> Mapping[str, Json]:
        """Which items make a full page is the store's choice."""
        lists = {scope: self._list(scope) for scope in self.scopes}
        return {
            scope: len(items) if self.holdings.is_full_page(items) else sorted((each.id, each.text) for each in items)
            for scope, items in lists.items()
        }

    def holds(self) -> bool:
        """A search, a page or a filter may see more than a list."""
        if super().holds():
            return True
        reads: list[tuple[object, ...]] = [("search", _NONSENSE)]
        for step in self.case.steps:
            reads += [("search", step.query)] if isinstance(step, Search) and step.query is not None else []
            reads += [("list_page", 1, 0)] * isinstance(step, Pages)
            reads += [("list_where", {step.key: step.value})] if isinstance(step, Where) else []
        for scope, (method, *args) in product(self.scopes, reads):
            with suppress(Raised, MalformedReply, Unavailable):  # the cases will show these
                if self.store.has(str(method)) and self.store.items(Item, str(method), scope, *args):
                    return True
        return False

    def wipe(self) -> None:
        if self.holdings.foreign:
            surroundings.wipe_foreign(self)
        for scope in self.case.scopes:
            with suppress(Refused):
                self.store.ask("clear", scope, may_refuse=UNKNOWN_ID)
                for item in self.store.items(Item, "list", scope, may_refuse=UNKNOWN_ID):
                    self.store.ask("delete", scope, item.id, may_refuse=UNKNOWN_ID)

    def do(self, number: int, step: AnyStep) -> Json:
        self.event = event = Event(number, step)
        if isinstance(step, Update | Get | Search | Delete | Tamper):
            if step.item not in self.ids:
                return None
            event.item_id = self.ids[step.item]
        if step.scope in self.closed:
            self._knock(event)
        if step.scope not in self.scopes:
            return None
        beside = any(not self.holdings.sees(step.scope, held.scope) for held in self.holdings.held.values())
        self.saw(checks.STARRED, beside and step.scope == WILDCARD)
        self.saw(checks.READ_BESIDE, beside and isinstance(step, Get | Search))
        self.saw(checks.CHANGED_BESIDE, beside and isinstance(step, Delete | Clear))
        match step:
            case Get():
                if step.awaited and calls.offers(self.store, "alist", 1):
                    self.follow(event)
                return self._get(event)
            case Search():
                return self.search(event, step)
            case Rank():
                return self._rank(event)
            case Tamper():
                return None if self._lacks(event) else tampering.play(self, event, step)
            case Pages():
                return paging.play(self, event, step)
            case Where():
                return filters.play(self, event, step)
            case OtherClient():
                return surroundings.write_as_other_client(self, event)
            case Put() | Update() if step.embedder_fails and calls.offers(self.store, "fail_embedder", 1):
                return None if self._lacks(event) else surroundings.write_without_embedder(self, event, step)
            case Reopen():
                return _shown(event.listed) if self.reopen(checks.persistence) else None
        return self._change(event)

    def reopened(self, method: str) -> None:
        assert self.event
        self.follow(self.event)

    def _refuses(self, scope: str) -> bool:
        """A store may refuse an unusual scope, and then nothing is written under it."""
        try:
            if not grounds.is_plain(scope):
                self.store.ask("delete", scope, self._put(scope, "probe", _NONSENSE, {}, UNUSUAL), may_refuse=UNUSUAL)
        except Refused as refusal:
            self.refused(refusal)
            self.holdings.doubted.add(_NONSENSE)
            return True
        return False

    def _knock(self, event: Event) -> None:
        """The other calls may refuse such a scope too. Those that take it must reach nobody's items."""
        step = event.step
        if self.holdings.seen_by(step.scope):
            return
        with suppress(Raised, Refused):
            if isinstance(step, Get):
                self._get(event)
            elif isinstance(step, Search):
                self.search(event, step)
            elif isinstance(step, Delete | Clear):
                self.call(event, [], None)
                self.follow(event)

    def _list(self, scope: str) -> tuple[Item, ...]:
        return self.store.items(Item, "list", scope)

    def _note_all(self, departures: Iterable[Departure]) -> None:
        for departure in departures:
            self.note(departure)

    def _put(self, scope: str, key: str, text: str, options: JsonObject, ground: MayRefuse) -> str:
        return expect(calls.ask(self, "put", scope, key, text, options, may_refuse=ground), str, "put")

    def _lacks(self, event: Event) -> bool:
        """Raising for an id that the scope does not have is an answer."""
        held = self.holdings.at(event.step.scope, event.item_id)
        return event.item_id is not None and not (held and self.holdings.is_sure(held.item))

    def _change(self, event: Event) -> Json:
        step, texts, lacks = event.step, event.step.texts(event.number, self.texts), self._lacks(event)
        try:
            self.call(event, texts, UNKNOWN_ID if lacks else grounds.to_refuse(step, texts, self.caps))
        except Refused as refusal:
            if not lacks:
                self.refused(refusal)
        except Raised as error:
            if not (all(text.isascii() for text in texts) or error.programming_error):
                error.args = (f"{error}, for a text that is not ASCII{declare('refuses=non-ascii')}",)
            raise
        known = self.holdings
        # Updating what is not there may do nothing.
        if event.written and isinstance(step, Write) and step.claims and not lacks:
            self.saw(checks.CLAIMED, not known.sees(step.claims[1], step.scope))
        self.saw(checks.OVERWRITTEN, any(known.at(step.scope, item.id) for item in event.written))
        self.saw(checks.CLEARED_MANY, isinstance(step, Clear) and len(known.seen_by(step.scope)) > 100)
        self.follow(event)
        return _shown(event.listed)

    def call(self, event: Event, texts: list[str], ground: MayRefuse) -> None:
        if isinstance(step := event.step, Put | Update):
            options = self.options[step.item] = step.options(event.number)
        if calls.is_unasked(self, event, step.verb):
            return
        match step:
            case Put():
                self.ids[step.item] = self._add(event, step.key, texts[0], options, ground)
                self.texts[step.item] = texts
            case Update():
                calls.ask(self, "update", step.scope, event.item_id, texts[0], options, may_refuse=ground)
                event.written = [Item(self.ids[step.item], texts[0])]
                self.texts[step.item].append(texts[0])
            case Fill() | Rank():
                for serial, text in enumerate(texts):
                    key = text_for(event.number, serial)
                    self._add(event, key, text, {}, ground)
            case Delete():
                calls.ask(self, "delete", step.scope, event.item_id, may_refuse=ground)
            case Clear():
                calls.ask(self, "clear", step.scope)

    def _add(self, event: Event, key: str, text: str, options: JsonObject, ground: MayRefuse) -> str:
        known, scope = self.holdings, event.step.scope
        item_id = self._put(scope, key, text, options, ground)
        was, keys = known.at(scope, item_id), self.keys.setdefault((known.same(scope), item_id), {known.same(item_id)})
        if was and was.item.text != text and known.is_sure(was.item) and known.same(key) not in keys:
            words = f"a put under the new key {show(key)} gave the id of {show(was.item.text, 80)}, another item"
            self.note(departure_at(event, checks.keeps, "id-taken", words))
        keys.add(known.same(key))
        event.written.append(Item(item_id, text))
        return item_id

    def follow(self, event: Event) -> None:
        step, following = event.step, self.case.steps[event.number + 1 : event.number + 2]
        waits = len(self.scopes) > _FEW_SCOPES and [type(each) for each in (step, *following)] == [Put, Put]
        # After a write, the plain `list` shows whether a twin wrote to the same place.
        read = partial(calls.items, self, "list") if isinstance(step, Get) else self._list
        event.listed = {scope: read(scope) for scope in ([step.scope] if waits else self.scopes)}
        self.holdings.apply(event)
        self._note_all(self.holdings.departures(event))
        for scope in () if waits else self.closed:
            with suppress(Raised):
                self._note_all(each for _, each in self.holdings.unexpected(event, "list", scope, self._list(scope)))
        if self.holdings.foreign:
            surroundings.judge_foreign(self, event)
        self.notes.record(event)
        if self.is_sound and not waits:  # an item that leaked or is in doubt would explain its metadata
            self._note_all(self.notes.departures(event, self.store))
        for scope, items in event.listed.items():
            self._judge_order(event, scope, items)

    def _judge_order(self, event: Event, scope: str, items: Sequence[Item]) -> None:
        once = self.holdings.written_once(scope, items)
        self.saw(checks.LISTED_SEVERAL, len(once) > 1)
        for (place, first), (next_place, second) in pairwise(once):
            if place > next_place:
                words = f"list in {show(scope)} gave {show(first.text, 80)} before {show(second.text, 80)}"
                self.note(Departure(checks.list_order, "moved", f"step {event.number}: {words}, which was put earlier"))
                return

    def _get(self, event: Event) -> Json:
        scope, own = event.step.scope, self.holdings.at(event.step.scope, event.item_id)
        if calls.is_unasked(self, event, "get"):
            return _shown({"get": ()})
        try:
            reply = calls.ask(self, "get", scope, event.item_id, may_refuse=self._lacks(event) and UNKNOWN_ID)
        except Refused:
            return {}
        items = () if reply is None else (expect(reply, Item, "get"),)
        if self.all_known(event, "get", items) and own and not self._lacks(event) and items != (own.item,):
            words = f"get gave {show([item.text for item in items])}, not {show(own.item.text)}"
            self.note(departure_at(event, checks.keeps, "get", words))
        return _shown({"get": items})

    def _hits(self, event: Event, queries: Iterable[str], ground: MayRefuse = None) -> searching.Hits | None:
        try:
            return {each: calls.items(self, "search", event.step.scope, each, may_refuse=ground) for each in queries}
        except Unavailable as error:  # the other steps can still be judged
            rules = checks.search_current, checks.search_finds, checks.search_words, checks.search_order
            self.trace.unjudged |= {rule.id: str(error) for rule in rules}
            return None

    def search(self, event: Event, step: Search) -> Json:
        known, own = self.holdings, None if self._lacks(event) else self.holdings.at(step.scope, event.item_id)
        asked = queries(self.texts[step.item]) if step.query is None else [step.query]
        word = word_in(own.item.text) if own and own.indexed and self.caps.finds == "words" else None
        asked += [word] if word else []
        if (found := self._hits(event, asked, step.query is not None and UNUSUAL)) is None:
            return None

        def is_selective() -> bool:
            """If nonsense gives nothing, this store returns matches, and not merely the nearest items."""
            return not self.store.items(Item, "search", step.scope, _NONSENSE)

        current = {held.item.text for held in known.seen_by(step.scope) if held.indexed}
        for query, items in found.items():
            gone = known.gone.get(query, ()) if is_word(query) else ()
            self.saw(checks.SOUGHT_GONE, any(known.sees(step.scope, old.scope) for old in gone))
            self.saw(checks.SOUGHT_CURRENT, query in current)
            if self.all_known(event, "search", items):
                self.saw(checks.SOUGHT_WORD, query == word)
                missed = list(searching.missed(event, query, items, own, by_word=query == word))
                self._note_all(missed or searching.outdated(event, query, items, known, is_selective))
        return _shown(found)

    def _rank(self, event: Event) -> Json:
        answer = self._change(event)
        found = self._hits(event, [item.text for item in event.written if self.holdings.is_sure(item)])
        if found and all(self.all_known(event, "search", items) for items in found.values()):
            self.saw(checks.RANKED)
            for item in filter(self.holdings.is_sure, event.written):
                own = self.holdings.at(event.step.scope, item.id)
                self._note_all(searching.missed(event, item.text, found[item.text], own))
            self._note_all(searching.misplaced(event, found))
        return answer

    def all_known(self, event: Event, how: str, items: Sequence[Item]) -> bool:
        for _, departure in self.holdings.unexpected(event, how, event.step.scope, items):
            self.note(departure)
            return False
        return all(map(self.holdings.is_sure, items))


def _shown(lists: Mapping[str, Sequence[Item]]) -> JsonObject:
    return {
        name: sorted(item.text for item in items) if len(items) <= 5 else f"{len(items)} items"
        for name, items in lists.items()
    }
