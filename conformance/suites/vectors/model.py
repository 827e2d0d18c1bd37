"""Play steps on a vector store, and read every collection back after each write."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TypeVar

from conformance.contracts.values import Json
from conformance.contracts.vectors import VectorCaps
from conformance.engine.calling import pause
from conformance.engine.display import plural, show
from conformance.stateful.model import Fresh, Model
from conformance.stateful.refusals import UNKNOWN_ID, Refused
from conformance.stateful.store import Store
from conformance.stateful.trace import Departure
from conformance.suites.vectors import checks, situations
from conformance.suites.vectors.calls import through
from conformance.suites.vectors.case import (
    Add,
    AnyStep,
    Collection,
    Delete,
    DeleteWhere,
    Drop,
    Fill,
    Filter,
    Get,
    History,
    Race,
    Record,
    Reopen,
    Search,
    Upsert,
    Where,
    vector_of,
)
from conformance.suites.vectors.client import Client, Reply
from conformance.suites.vectors.filtering import Answers, Filtering, splits
from conformance.suites.vectors.filters import is_claimed, typed_part
from conformance.suites.vectors.holdings import FEW, Holdings
from conformance.suites.vectors.racing import Racing
from conformance.suites.vectors.rebuilding import Rebuild, explain
from conformance.suites.vectors.searching import Hits
from conformance.suites.vectors.story import collection_words, ids_words, name_words, step_words
from conformance.suites.vectors.writing import Write, outcomes_of, read_back

T = TypeVar("T")
_OPTIONAL = {
    "add": situations.ADDED,
    "count": situations.COUNTED,
    "select": situations.TWO_WAYS,
    "delete_where": situations.TWO_WAYS,
}
# The rules whose faults may lie in the answer itself, or in what came before it.
_ANSWERS = (checks.top_k, checks.recall, checks.best_first, checks.filters, checks.filtered_search)
_NOT_CLAIMED = "not claimed"


class Collections(Model[History, VectorCaps]):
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

    def label(self, number: int, step: AnyStep) -> str:
        return f"{number:02} {step_words(step, self.dimension)}"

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

    def holds(self) -> bool:
        name, start = self.case.steps[0].collection, vector_of((), self.dimension)
        with suppress(Refused):
            if self.store.items(object, "search", name, start, 1, None, may_refuse=UNKNOWN_ID):
                return True
        return super().holds()

    def wipe(self) -> None:
        for name in dict.fromkeys(step.collection for step in self.case.steps):
            seen: set[str] = set()
            ask = partial(self.client.search, name, vector_of((), self.dimension), 1000, None)
            with suppress(Refused):
                while ids := {hit.id for hit in ask()} - seen:
                    self.store.ask("delete", name, sorted(map(self.client.stored_id, ids)))
                    seen |= ids

    def conclude(self, fresh: Fresh[History]) -> None:
        explain(self, fresh)

    def do(self, number: int, step: AnyStep) -> str:
        words = step_words(step, self.dimension)
        if (where := getattr(step, "where", None)) and not is_claimed(where, self.caps):
            return _NOT_CLAIMED
        by = partial(through, self.client, self.trace, step)
        match step:
            case Get() | Search() | Filter():
                return self.answer(step) or "wrong"
            case Upsert() | Fill():
                records = self.make_room(step.collection, step.records(number, self.dimension))
                return by("write", lambda: self.write("upsert", step.collection, records, words))
            case Add() if self.client.has("add"):
                records = step.records(number, self.dimension)
                return by("write", lambda: self.write("add", step.collection, records, words))
            case Delete() | Drop():
                return by("delete", lambda: self.delete(step, words))
            case DeleteWhere() if self.client.has("delete_where"):
                return self.delete_where(step, words)
            case Reopen() if self.store.reopenings:
                self.before_reopening(step.collection)
                self.reopen(checks.persistence)
                return "done"
            case Race() if checks.threads.claimed(self.caps):
                return self.race(number, step, words)
        return _NOT_CLAIMED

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
        return through(
            self.client, self.trace, step, "get" if isinstance(step, Get) else "search", lambda: self._read(step)
        )

    def _read(self, step: Get | Search | Filter) -> str:
        if isinstance(step, Get):
            return self.patiently(lambda: self.get(step))
        if self.caps.write_delay and self._is_open(step):
            self.wait()
        if isinstance(step, Search):
            return self.patiently(lambda: self.search(step))
        answers = self.patiently(lambda: self.filtering.probe(step.collection, step.where))
        return _listed(sorted(name for name, matches in answers.items() if matches))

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
        return _listed(got)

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
        return _listed([hit.id for hit in hits])

    def _blame_filter(self, collection: str, where: Where, departure: Departure) -> None:
        """Wrong hits may come of a wrong filter."""
        try:
            self.filtering.probe(collection, where)
        except Refused:
            pass
        except Departure as deeper:
            if deeper.rule is not departure.rule:
                raise

    def make_room(self, collection: str, records: list[Record]) -> list[Record]:
        """Where a store only inserts, its user deletes first, and sends each id once."""
        if self.caps.upsert != "none":
            return records
        latest = {each.id: each for each in records}
        if taken := tuple(name for name in latest if name in self.holdings.held[collection]):
            self.delete(step := Delete(taken, collection=collection), step_words(step, self.dimension))
        return list(latest.values())

    def write(self, method: str, collection: str, records: list[Record], words: str) -> str:
        holdings, held = self.holdings, self.holdings.held[collection]
        if self.caps.columns == "typed":
            records = [replace(each, metadata=typed_part(each.metadata)) for each in records]
        holdings.note(records)
        adds, before = method == "add", dict(held)
        allowed = outcomes_of(holdings, collection, records, may_skip=adds)
        taken = [name for name in allowed if name in held]
        plain = len(allowed) == len(records) > 0 and not (adds and taken)
        write = Write(words, collection, checks.add if adds else checks.read_back, allowed)
        refused = self.change(write, lambda: self.client.write(method, collection, records, refusable=not plain))
        if adds and taken:
            self.trace.situations.add(situations.ADDED_TAKEN)
            # Only a record that differs from the old one shows which way it went.
            told = [name for name in taken if len(set(map(repr, allowed[name]))) == len(allowed[name])]
            skipped = [name for name in told if held.get(name) is before[name]]
            if not refused and 0 < len(skipped) < len(told):
                words = f"{words} skipped {ids_words(skipped)}, but overwrote the other taken ids"
                raise Departure(checks.add, "mixed", words)
        if len(allowed) > FEW:
            return "refused" if refused else "done"
        left = [f"{name_words(name)}: {_outcome(before.get(name), held.get(name))}" for name in allowed]
        return "; ".join(["refused" if refused else "done", *left])

    def load(self, collection: str, records: list[Record]) -> None:
        self.holdings.note(records)
        self.client.write("upsert", collection, records, refusable=True)
        self.verify(Write("upsert", collection, checks.read_back, {each.id: [each] for each in records}))

    def delete(self, step: Delete | Drop, words: str) -> str:
        held = self.holdings.held[step.collection]
        ids = [name for name in step.ids if isinstance(step, Delete) or name in held]
        if not ids and isinstance(step, Drop):
            return "done"
        self.holdings.ids |= dict.fromkeys(ids)
        plain = 0 < len(ids) == len(held.keys() & ids)
        write = Write(words, step.collection, checks.deletes, {name: [None] for name in ids})
        refused = self.change(write, lambda: self.client.delete(step.collection, ids, refusable=not plain))
        return "refused" if refused else "done"

    def delete_where(self, step: DeleteWhere, words: str) -> str:
        name, held = step.collection, self.holdings.held[step.collection]
        with suppress(Refused):
            if self.answer(Filter(step.where, collection=name)) is None:
                return "not asked, since the filter is wrong"
        matches: Answers = self.filtering.expected(name, step.where)
        write = Write(words, name, checks.agreement)
        write.allowed = {
            each: [None] if sure else [held[each], None] for each, sure in matches.items() if sure is not False
        }
        if self.change(write, lambda: self.client.delete_where(name, step.where)):
            return "refused"
        self.trace.situations.update([situations.SPLIT_TWO_WAYS] * splits(matches))
        return _listed(sorted(matches.keys() - held.keys()))

    def before_reopening(self, collection: Collection) -> None:
        """A question that is answered rightly before must be so afterwards."""
        question = self.question or Search(k=FEW, collection=collection)
        self.question = None
        with suppress(Refused):
            self.answer(question)
        self.wait()

    def reopened(self, method: str) -> None:
        self.was_reopened, question = True, self.question
        self.verify(Write(method, question.collection if question else "docs", checks.persistence))
        try:
            # An approximate index may be built anew, and then miss other records.
            if question and self.holdings.is_exact(question.collection):
                self.read(question)
        except Departure as departure:
            if departure.rule is not checks.enough_hits:
                raise Departure(checks.persistence, "answer-changed", f"only after {method}, {departure}") from None

    def race(self, number: int, step: Race, words: str) -> str:
        racing = Racing(self.client, self.holdings, step, number, self.dimension)
        # A fault that shows without threads would show among them too.
        if self.trace.departures or not self.client.accepting.is_plain(step.collection, racing.records):
            return "not run"
        if not self.answer(Search(k=len(racing.versions), collection=step.collection)):
            return "not run"
        self.holdings.note(racing.records)
        self.verify(Write(words, step.collection, checks.threads, racing.run()))
        self.trace.situations.add(situations.RACED)
        return "done"

    def change(self, write: Write, act: Callable[[], None]) -> bool:
        """True if the store refused."""
        try:
            act()
        except Refused as refusal:
            held = self.holdings.held[write.collection]
            allowed = {
                name: list(dict.fromkeys([held.get(name), *outcomes])) for name, outcomes in write.allowed.items()
            }
            self.refused(refusal)
            self.trace.situations.add(situations.WRITE_REFUSED)
            self.verify(
                Write(f"{write.call} was refused ({refusal})", write.collection, checks.harmless_refusal, allowed)
            )
            return True
        self.verify(write)
        return False

    def verify(self, write: Write) -> None:
        holdings, name = self.holdings, write.collection
        self.settled = time.monotonic() + self.caps.write_delay
        if write.is_open:
            self.wait()
        self.trace.situations.update([situations.SHARED] * bool(write.allowed and holdings.others(name)))
        for each, record in self.patiently(lambda: read_back(self.client, holdings, write)).items():
            holdings.put(name, each, record)
        self.trace.situations.update([situations.READ_BACK] * bool(holdings.held[name]))
        if self.client.has("count") and checks.count.id not in self.trace.departures:
            try:
                self.patiently(lambda: self.count(write))
            except Refused:  # it is the name that the store refuses
                pass
            except Departure as departure:
                self.note(departure)

    def count(self, write: Write) -> None:
        got, wanted = self.client.count(write.collection), len(self.holdings.held[write.collection])
        self.trace.situations.update([situations.COUNTED_SOME] * bool(wanted))
        if got != wanted:
            name = collection_words(write.collection)
            words = f"after {write.call}, count in {name} gave {got}; get gives {plural(wanted, 'record')}"
            raise Departure(checks.count, "too-high" if got > wanted else "too-low", words)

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


def _listed(ids: list[str]) -> str:
    return ids_words(ids) if len(ids) <= 6 else "many records"


def _outcome(old: Record | None, new: Record | None) -> str:
    return "absent" if new is None else "as it was" if new is old else show(new.metadata)
