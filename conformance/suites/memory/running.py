"""Run a list of steps on a store, and list every scope of the case after each write."""

import re
import uuid
from typing import Any

from msgspec import Struct

from conformance.contracts.memory import MemoryCaps, MemoryOpener
from conformance.contracts.values import Foreign, JsonObject, Unavailable
from conformance.engine.calling import Raised, ask, call, expect, takes
from conformance.engine.refusals import is_refusal
from conformance.suites.memory import rebuilding
from conformance.suites.memory.case import (
    AnyStep,
    Clear,
    Delete,
    Fill,
    Get,
    Put,
    Reopen,
    Search,
    Steps,
    Tamper,
    Update,
    Write,
)
from conformance.suites.memory.tampering import is_marked, tamper
from conformance.suites.memory.texts import queries, text_for

_PLAIN = re.compile(r"[a-z0-9]+")
_SURE_LENGTH = 200
_NONSENSE = text_for(-1)


class Item(Foreign):
    id: str
    text: str


class Event(Struct):
    number: int
    step: AnyStep
    # The id that the step named, and the items that it wrote.
    item_id: str | None = None
    written: list[Item] = []
    # What each query gave; for `get`, under the empty query.
    found: dict[str, tuple[Item, ...]] = {}
    # A search for nonsense gave nothing, so this store returns matches, not merely the nearest items.
    selective: bool = False
    listed: dict[str, tuple[Item, ...]] = {}
    # The store's words, if it turned down an unusual write. Raising for an id that it lacks is an answer, not this.
    refusal: str | None = None
    # After a `Tamper`: whose value turned out to be the store's own.
    shared: str | None = None


class History(Struct):
    events: list[Event] = []
    # Each with the store's words.
    refused_scopes: dict[str, str] = {}
    # Why this machine cannot search the store.
    no_search: str | None = None
    reopens: bool = False
    # Its hits have scores, which were compared with a new store's; and how they differed.
    rebuilt: bool = False
    rescored: str | None = None

    @property
    def refusal(self) -> str | None:
        return next(filter(None, [*(event.refusal for event in self.events), *self.refused_scopes.values()]), None)


def run(opener: MemoryOpener, case: Steps, caps: MemoryCaps) -> History:
    # Unless the store is ours alone, every scope begins with a name that nobody else has.
    session = _Session(call(opener.open_memory), "" if caps.scratch else f"ck{uuid.uuid4().hex[:10]}")
    history = History(refused_scopes={scope: words for scope in case.scopes if (words := session.refusal_of(scope))})
    scopes = [scope for scope in case.scopes if scope not in history.refused_scopes]
    try:
        for number, step in enumerate(case.steps):
            if step.scope in scopes and (event := session.do(number, step)):
                if not isinstance(step, Get | Search | Tamper):
                    event.listed = {scope: session.items("list", scope) for scope in scopes}
                history.events.append(event)
                if event.shared:
                    break  # the store no longer holds what the steps wrote
    finally:
        crash = None if caps.scratch else session.clean_up()
    if crash:
        raise crash
    history.no_search, history.reopens = session.no_search, session.reopens
    if texts := _to_rebuild(history, caps):
        try:
            scores = rebuilding.scores_of(session.store, texts)
        except Unavailable:
            return history
        history.rebuilt = bool(scores)
        history.rescored = (scores and rebuilding.difference(scores, lambda: call(opener.open_memory), texts)) or None
    return history


def _to_rebuild(history: History, caps: MemoryCaps) -> dict[str, list[str]]:
    """Each scope's texts, if the store was edited, and plain puts can give a new one just the same items."""
    steps = [event.step for event in history.events]
    plain = not any(isinstance(step, Fill) or (isinstance(step, Write) and step.options("")) for step in steps)
    edited = any(isinstance(step, Update | Delete | Clear) for step in steps)
    if not (caps.scratch and plain and edited) or history.refusal or history.events[-1].shared:
        return {}
    listed = next(event.listed for event in reversed(history.events) if event.listed)
    items = [item for held in listed.values() for item in held]
    # Scopes that share an item are one, or parent and child.
    if len(set(items)) < len(items) or 0 < caps.page_limit <= len(items):
        return {}
    return {scope: [item.text for item in held] for scope, held in listed.items()}


class _Session:
    def __init__(self, store: object, prefix: str) -> None:
        self.store, self.prefix = store, prefix
        self.no_search: str | None = None
        # A method of that name that needs arguments is not the contract's.
        self.reopens = takes(call(getattr, store, "reopen", None), 0)
        self.ids: dict[int, str] = {}
        # What each item's last write was given.
        self.options: dict[int, JsonObject] = {}
        self.texts: dict[int, list[str]] = {}
        self.made: list[tuple[str, str]] = []
        self.live: set[tuple[str, str]] = set()

    def ask(self, method: str, scope: str, *args: object) -> Any:
        return ask(self.store, method, self.prefix + scope, *args)

    def items(self, method: str, scope: str, *args: object) -> tuple[Item, ...]:
        return expect(self.ask(method, scope, *args), tuple[Item, ...], method)

    def refusal_of(self, scope: str) -> str | None:
        """A store may refuse an unusual scope, and then nothing is asked under it."""
        if _PLAIN.fullmatch(scope):
            return None
        try:
            self.ask("delete", scope, self.put(scope, "probe", _NONSENSE, {}))
        except Raised as error:
            if not is_refusal(error):
                raise
            return str(error)
        return None

    def clean_up(self) -> Raised | None:
        """Delete all that the case made, whatever goes wrong. Gives the first crash on an item that was still there."""
        crash = None
        # Newest first: a store that is a log must rewrite all that follows a deleted item.
        for key in reversed(dict.fromkeys(self.made)):
            try:
                self.ask("delete", *key)
            except Exception as error:
                if isinstance(error, Raised) and key in self.live and not is_refusal(error, unknown_id=True):
                    crash = crash or error
        return crash

    def put(self, scope: str, key: str, text: str, options: object) -> str:
        item_id = expect(self.ask("put", scope, key, text, options), str, "put")
        self.made.append((scope, item_id))
        return item_id

    def do(self, number: int, step: AnyStep) -> Event | None:
        event = Event(number, step)
        if isinstance(step, Reopen) and not self.reopens:
            return None
        if isinstance(step, Tamper) and (step.scope, self.ids.get(step.item)) not in self.live:
            return None
        if isinstance(step, Update | Get | Search | Delete | Tamper):
            if step.item not in self.ids:
                return None
            event.item_id = self.ids[step.item]
        texts = step.texts(number, self.texts)
        try:
            self._call(event, texts)
        except Unavailable as error:
            if not isinstance(step, Search):
                raise
            self.no_search = str(error)  # the other steps can still be judged
            return None
        except Raised as error:
            # It may refuse an odd key, odd metadata, a long text, and an id that the scope does not have.
            odd = (
                (isinstance(step, Put) and not _PLAIN.fullmatch(step.key))
                or (isinstance(step, Write) and (step.claims or step.shadows))
                or any(len(text) > _SURE_LENGTH for text in texts)
            )
            missing = isinstance(step, Update | Get | Delete) and (step.scope, event.item_id) not in self.live
            if not ((odd or missing) and is_refusal(error, unknown_id=missing)):
                raise
            event.refusal = str(error) if odd and not missing else None
        if isinstance(step, Put | Fill):
            self.live |= {(step.scope, item.id) for item in event.written}
        elif isinstance(step, Delete | Clear):
            self.live = {key for key in self.live if isinstance(step, Delete) and key[1] != event.item_id}
        return event

    def _call(self, event: Event, texts: list[str]) -> None:
        text = texts[0] if texts else ""
        if isinstance(step := event.step, Put | Update):
            options = self.options[step.item] = step.options(self.prefix)
        match step:
            case Put():
                self.ids[step.item] = item_id = self.put(step.scope, step.key, text, options)
                event.written = [Item(item_id, text)]
                self.texts[step.item] = [text]
            case Update():
                self.ask("update", step.scope, event.item_id, text, options)
                self.made.append((step.scope, self.ids[step.item]))
                event.written = [Item(self.ids[step.item], text)]
                self.texts[step.item].append(text)
            case Fill():
                keyed = ((text_for(event.number, serial), text) for serial, text in enumerate(texts))
                event.written = [Item(self.put(step.scope, key, text, {}), text) for key, text in keyed]
            case Get():
                reply = self.ask("get", step.scope, event.item_id)
                event.found = {"": () if reply is None else (expect(reply, Item, "get"),)}
            case Search():
                asked = queries(self.texts[step.item])
                event.found = {query: self.items("search", step.scope, query) for query in asked}
                event.selective = not self.items("search", step.scope, _NONSENSE)
            case Delete():
                self.ask("delete", step.scope, event.item_id)
            case Clear():
                self.ask("clear", step.scope)
            case Reopen():
                ask(self.store, "reopen")
            case Tamper():
                event.shared = self._shared(step)

    def _shared(self, step: Tamper) -> str | None:
        reads = {"get": (self.ids[step.item],), "list": ()}
        tamper(self.options[step.item])
        for source in ("options", *reads):
            if source in reads:
                tamper(self.ask(source, step.scope, *reads[source]))
            if any(is_marked(self.ask(method, step.scope, *args)) for method, args in reads.items()):
                return source
        return None
