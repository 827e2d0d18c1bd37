"""Ask a vector store, and hold its answers to what it should hold."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import TypeVar

from conformance.contracts.values import Json
from conformance.contracts.vectors import VectorCaps
from conformance.engine.calling import pause
from conformance.stateful.model import Model
from conformance.stateful.refusals import Refused
from conformance.stateful.store import Store
from conformance.stateful.trace import Departure
from conformance.suites.vectors import checks, situations
from conformance.suites.vectors.calls import through
from conformance.suites.vectors.case import (
    Filter,
    Get,
    History,
    Record,
    Search,
    Where,
    vector_of,
)
from conformance.suites.vectors.client import Client, Reply
from conformance.suites.vectors.filtering import Filtering
from conformance.suites.vectors.holdings import Holdings
from conformance.suites.vectors.rebuilding import Rebuild
from conformance.suites.vectors.searching import Hits
from conformance.suites.vectors.story import ids_words, step_words

T = TypeVar("T")
_OPTIONAL = {
    "add": situations.ADDED,
    "count": situations.COUNTED,
    "select": situations.TWO_WAYS,
    "delete_where": situations.TWO_WAYS,
}
# The rules whose faults may lie in the answer itself, or in what came before it.
_ANSWERS = (checks.top_k, checks.recall, checks.best_first, checks.filters, checks.filtered_search)


class Reader(Model[History, VectorCaps]):
    """The half of the model that changes nothing."""

    def __init__(self, store: Store, case: History, caps: VectorCaps) -> None:
        super().__init__(store, case, caps)
        self.client, self.dimension, self.holdings = Client(store, caps, self.note), case.dimension, Holdings(caps)
        self.filtering = Filtering(self.client, self.holdings, self.trace, self.dimension)
        self.trace.situations.update(situation for method, situation in _OPTIONAL.items() if store.has(method))
        self.rebuilds: dict[str, Rebuild] = {}
        self.was_reopened = False
        # The last question that was answered rightly, which a reopen asks again.
        self.question: Search | Filter | None = None
        # When the last write must have shown.
        self.settled = 0.0

    def look(self) -> Mapping[str, Json]:
        found: dict[str, Json] = {}
        for name, held in self.holdings.held.items():
            with suppress(Refused):
                replies = self.client.get(name, held, refusable=True) if held else []
                found[name] = {each.id: self._unrounded(each, held.get(each.id)) for each in replies}
        return found

    def _unrounded(self, reply: Reply, record: Record | None) -> Json:
        """A store may round its numbers when it saves them, so two replies that differ only so are given alike."""
        vector, metadata = reply.vector, reply.metadata or {}
        if record and not self.holdings.difference(reply, record, whole=True):
            vector, metadata = vector and self.holdings.lawful_form(vector, record.vector), record.metadata
        return {"vector": vector, "text": reply.text or "", "metadata": metadata}

    def answer(self, step: Get | Search | Filter) -> str | None:
        """None if it is wrong. A read changes nothing, so the history goes on."""
        holdings, name = self.holdings, step.collection
        records = list(holdings.held[name].values())
        has_history = bool(records and (holdings.past[name] or holdings.others(name) or self.was_reopened))
        try:
            answer = self.read(step)
        except Departure as departure:
            is_first = self.note(departure)
            if is_first and has_history and departure.rule in _ANSWERS and not isinstance(step, Get):
                # A search can be right by the luck of a tie where its filter is wrong, so ask for the filter itself.
                by_filter = step.where if departure.rule is checks.filters else None
                question = Filter(by_filter, collection=name, way=step.way) if by_filter else step
                self.rebuilds[departure.rule.id] = Rebuild(question, records, departure)
            return None
        self.question = self.question if isinstance(step, Get) else step
        if (
            isinstance(step, Filter)
            and holdings.past[name]
            and None in self.filtering.modelled(name, step.where).values()
        ):
            self.rebuilds[checks.afresh.id] = Rebuild(step, records, None)
        return answer

    def read(self, step: Get | Search | Filter) -> str:
        by = partial(through, self.client, self.trace, step)
        if isinstance(step, Filter):
            return by(["select"], lambda: by(["search"], lambda: self._read(step)))
        return by(["get" if isinstance(step, Get) else "search"], lambda: self._read(step))

    def _read(self, step: Get | Search | Filter) -> str:
        if isinstance(step, Get):
            return self.patiently(lambda: self.get(step))
        if self.caps.write_delay and self._is_open(step):
            self.wait()
        if isinstance(step, Search):
            return self.patiently(lambda: self.search(step))
        answers = self.patiently(lambda: self.filtering.probe(step.collection, step.where))
        return listed(sorted(name for name, matches in answers.items() if matches))

    def _is_open(self, step: Search | Filter) -> bool:
        """Whether a stale answer could pass for a lawful one, so that polling cannot tell when a write has shown."""
        nodes = step.where.nodes() if step.where else ()
        either = any(None in self.filtering.modelled(step.collection, node).values() for node in nodes)
        return either or not self.holdings.is_exact(step.collection)

    def get(self, step: Get) -> str:
        held, ids = self.holdings.held[step.collection], list(dict.fromkeys(step.ids))
        replies = self.client.get(step.collection, ids, refusable=not ids or not held.keys() >= set(ids))
        words = step_words(step, self.dimension)
        self.holdings.check_replies(step.collection, replies, words, whole=True)
        got, wanted = sorted(reply.id for reply in replies), sorted(held.keys() & ids)
        if got != wanted:
            kind = "empty-list" if not ids else "lost" if set(got) < set(wanted) else "not-asked-for"
            raise Departure(checks.read_back, kind, f"{words} gave {ids_words(got)}; wanted {ids_words(wanted)}")
        return listed(got)

    def search(self, step: Search) -> str:
        name, vector = step.collection, vector_of(step.point, self.dimension)
        hits = self.client.search(name, vector, step.k, step.where)
        matches = self.filtering.expected(name, step.where) if step.where else None
        try:
            matches = matches or dict.fromkeys(self.holdings.held[name], True)
            Hits(self.holdings, step, vector, hits, matches, self.client.chosen.get("search", "")).check(self.trace)
        except Departure as departure:
            if step.where and departure.rule in (checks.filtered_search, checks.recall, checks.enough_hits):
                self._blame_filter(name, step.where, departure)
            raise
        return listed([hit.id for hit in hits])

    def _blame_filter(self, collection: str, where: Where, departure: Departure) -> None:
        """Wrong hits may come of a wrong filter."""
        try:
            self.filtering.probe(collection, where)
        except Refused:
            pass
        except Departure as deeper:
            if deeper.rule is not departure.rule:
                raise

    def patiently(self, ask: Callable[[], T]) -> T:
        """Poll until the answer is right. A wrong one counts only if it was asked after the declared delay."""
        interval = 0.005
        while (left := self.settled - time.monotonic()) > 0:
            with suppress(Departure):
                return ask()
            pause(min(left, interval := min(2 * interval, 0.5)))
        return ask()

    def wait(self) -> None:
        if (left := self.settled - time.monotonic()) > 0:
            pause(left)


def listed(ids: list[str]) -> str:
    return ids_words(ids) if len(ids) <= 6 else "many records"
