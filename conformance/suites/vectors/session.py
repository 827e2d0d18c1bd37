"""Play steps on one store. The model goes along, since a store's lawful choices decide what it must answer next."""

import inspect
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, TypeVar

from conformance.contracts.vectors import COLUMNS, VectorCaps
from conformance.engine.calling import pause
from conformance.engine.display import plural, show
from conformance.suites.vectors import trace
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
from conformance.suites.vectors.client import Client, Refused
from conformance.suites.vectors.filtering import Answers, Filtering, splits
from conformance.suites.vectors.filters import is_claimed
from conformance.suites.vectors.model import FEW, Model
from conformance.suites.vectors.racing import Racing
from conformance.suites.vectors.searching import Hits
from conformance.suites.vectors.story import ids_words, name_words, step_words
from conformance.suites.vectors.trace import Departure, Rule, Trace
from conformance.suites.vectors.writing import Write, outcomes_of, read_back

T = TypeVar("T")
_OPTIONAL = {
    "add": trace.ADDED,
    "count": trace.COUNTED,
    "reopen": trace.REOPENS,
    "second_client": trace.REOPENS,
    "select": trace.TWO_WAYS,
    "delete_where": trace.TWO_WAYS,
}
# The rules whose faults may lie in the answer itself, or in what came before it.
_ANSWERS = (Rule.TOP_K, Rule.RECALL, Rule.ORDER, Rule.FILTERS, Rule.FILTERED_SEARCH)
_NOT_CLAIMED = "not claimed"


class Rebuild(NamedTuple):
    """A question to put to a new store that is given only these records."""

    step: Search | Filter
    records: list[Record]
    # How the first store's answer was wrong, if it was.
    departure: Departure | None


class Session:
    def __init__(self, store: Client, dimension: int, caps: VectorCaps) -> None:
        self.store, self.dimension, self.caps = store, dimension, caps
        self.model, self.seen = Model(caps), Trace()
        self.filtering = Filtering(store, self.model, self.seen, dimension)
        self.seen.situations.update(situation for method, situation in _OPTIONAL.items() if store.has(method))
        self.rebuilds: dict[Rule, Rebuild] = {}
        self.reopened = False
        # The last question that was answered rightly, which a reopen asks again.
        self.question: Search | Filter | None = None
        # When the last write must have shown.
        self.settled = 0.0

    def play(self, case: History) -> None:
        for number, step in enumerate(case.steps):
            words = step_words(step, self.dimension)
            try:
                answer = self.do(number, step, words)
            except Refused as refusal:
                self.seen.refusal, answer = self.seen.refusal or str(refusal), "refused"
            except Departure as departure:
                self.seen.departures.setdefault(departure.rule, departure)
                return  # what the store holds is now unknown
            self.seen.answers[f"{number:02} {words}"] = answer

    def do(self, number: int, step: AnyStep, words: str) -> str:
        if (where := getattr(step, "where", None)) and not is_claimed(where, self.caps):
            return _NOT_CLAIMED
        match step:
            case Get() | Search() | Filter():
                return self.answer(step) or "wrong"
            case Upsert() | Fill():
                return self.write("upsert", step.collection, step.records(number, self.dimension), words)
            case Add() if self.store.has("add"):
                return self.write("add", step.collection, step.records(number, self.dimension), words)
            case Delete() | Drop():
                return self.delete(step, words)
            case DeleteWhere() if self.store.has("delete_where"):
                return self.delete_where(step, words)
            # A second client comes first, since closing may flush what it could not see.
            case Reopen() if methods := list(filter(self.store.has, ("second_client", "reopen"))):
                for method in methods:
                    self.reopen(method, step.collection)
                return "done"
            case Race() if self.caps.threads:
                return self.race(number, step, words)
        return _NOT_CLAIMED

    def answer(self, step: Get | Search | Filter) -> str | None:
        """None if it is wrong. A read changes nothing, so the history goes on."""
        model, name = self.model, step.collection
        records = list(model.held[name].values())
        has_history = bool(records and (model.past[name] or model.others(name) or self.reopened))
        try:
            answer = self.read(step)
        except Departure as departure:
            is_first = self.seen.departures.setdefault(departure.rule, departure) is departure
            if is_first and has_history and departure.rule in _ANSWERS and not isinstance(step, Get):
                # A search can be right by the luck of a tie where its filter is wrong, so ask for the filter itself.
                by_filter = step.where if departure.rule is Rule.FILTERS else None
                question = Filter(by_filter, collection=name) if by_filter else step
                self.rebuilds[departure.rule] = Rebuild(question, records, departure)
            return None
        self.question = self.question if isinstance(step, Get) else step
        if isinstance(step, Filter) and model.past[name] and None in self.filtering.modelled(name, step.where).values():
            self.rebuilds[Rule.AFRESH] = Rebuild(step, records, None)
        return answer

    def read(self, step: Get | Search | Filter) -> str:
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
        return either or not self.model.is_exact(step.collection)

    def get(self, step: Get) -> str:
        held, ids = self.model.held[step.collection], list(dict.fromkeys(step.ids))
        replies = self.store.get(step.collection, ids, refusable=not ids or not held.keys() >= set(ids))
        words = step_words(step, self.dimension)
        self.model.check_replies(step.collection, replies, words, whole=True)
        got, wanted = sorted(reply.id for reply in replies), sorted(held.keys() & ids)
        if got != wanted:
            kind = "empty-list" if not ids else "lost" if set(got) < set(wanted) else "not-asked-for"
            raise Departure(Rule.READ_BACK, kind, f"{words} gave {ids_words(got)}; wanted {ids_words(wanted)}")
        return _listed(got)

    def search(self, step: Search) -> str:
        name, vector = step.collection, vector_of(step.point, self.dimension)
        hits = self.store.search(name, vector, step.k, step.where)
        matches = self.filtering.expected(name, step.where) if step.where else None
        try:
            Hits(self.model, step, vector, hits, matches or dict.fromkeys(self.model.held[name], True)).check(self.seen)
        except Departure as departure:
            if step.where and departure.rule in (Rule.FILTERED_SEARCH, Rule.RECALL, Rule.ENOUGH_HITS):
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

    def write(self, method: str, collection: str, records: list[Record], words: str) -> str:
        model, held = self.model, self.model.held[collection]
        if self.caps.columns == "typed":
            records = [replace(each, metadata=_typed(each)) for each in records]
        model.note(records)
        adds, before = method == "add", dict(held)
        allowed = outcomes_of(model, collection, records, may_skip=adds)
        taken = [name for name in allowed if name in held]
        plain = len(allowed) == len(records) > 0 and all(map(model.is_plain, records)) and not (adds and taken)
        write = Write(words, collection, Rule.ADD if adds else Rule.READ_BACK, allowed)
        refused = self.change(write, lambda: self.store.write(method, collection, records, refusable=not plain))
        if adds and taken:
            self.seen.situations.add(trace.ADDED_TAKEN)
            # Only a record that differs from the old one shows which way it went.
            told = [name for name in taken if len(set(map(repr, allowed[name]))) == len(allowed[name])]
            skipped = [name for name in told if held.get(name) is before[name]]
            if not refused and 0 < len(skipped) < len(told):
                words = f"{words} skipped {ids_words(skipped)}, but overwrote the other taken ids"
                raise Departure(Rule.ADD, "mixed", words)
        if len(allowed) > FEW:
            return "refused" if refused else "done"
        left = [f"{name_words(name)}: {_outcome(before.get(name), held.get(name))}" for name in allowed]
        return "; ".join(["refused" if refused else "done", *left])

    def load(self, collection: str, records: list[Record]) -> None:
        self.model.note(records)
        self.store.write("upsert", collection, records, refusable=True)
        self.verify(Write("upsert", collection, Rule.READ_BACK, {each.id: [each] for each in records}))

    def delete(self, step: Delete | Drop, words: str) -> str:
        held = self.model.held[step.collection]
        ids = [name for name in step.ids if isinstance(step, Delete) or name in held]
        if not ids and isinstance(step, Drop):
            return "done"
        self.model.ids |= dict.fromkeys(ids)
        plain = 0 < len(ids) == len(held.keys() & ids)
        write = Write(words, step.collection, Rule.DELETES, {name: [None] for name in ids})
        refused = self.change(write, lambda: self.store.delete(step.collection, ids, refusable=not plain))
        return "refused" if refused else "done"

    def delete_where(self, step: DeleteWhere, words: str) -> str:
        name, held = step.collection, self.model.held[step.collection]
        with suppress(Refused):
            if self.answer(Filter(step.where, collection=name)) is None:
                return "not asked, since the filter is wrong"
        matches: Answers = self.filtering.expected(name, step.where)
        write = Write(words, name, Rule.AGREEMENT)
        write.allowed = {
            each: [None] if sure else [held[each], None] for each, sure in matches.items() if sure is not False
        }
        if self.change(write, lambda: self.store.delete_where(name, step.where)):
            return "refused"
        self.seen.situations.update([trace.SPLIT_TWO_WAYS] * splits(matches))
        return _listed(sorted(matches.keys() - held.keys()))

    def reopen(self, method: str, collection: Collection) -> None:
        """A question that is answered rightly before must be so afterwards."""
        question: Search | Filter | None = self.question or Search(k=FEW, collection=collection)
        try:
            question = question if question and self.answer(question) else None
        except Refused:
            question = None
        self.wait()
        self.store.reopen(method)
        self.reopened = True
        self.verify(Write(method, collection, Rule.PERSISTENCE))
        self.seen.situations.update([trace.REOPENED] * any(self.model.held.values()))
        try:
            # An approximate index may be built anew, and then miss other records.
            if question and self.model.is_exact(question.collection):
                self.read(question)
        except Departure as departure:
            if departure.rule is not Rule.ENOUGH_HITS:
                raise Departure(Rule.PERSISTENCE, "answer-changed", f"only after {method}, {departure}") from None

    def race(self, number: int, step: Race, words: str) -> str:
        racing = Racing(self.store, self.model, step, number, self.dimension)
        # The kit has one event loop, which threads cannot share.
        asynchronous = inspect.iscoroutinefunction(getattr(self.store.store, "upsert", None))
        # A fault that shows without threads would show among them too.
        if asynchronous or self.seen.departures or not all(map(self.model.is_plain, racing.records)):
            return "not run"
        if not self.answer(Search(k=len(racing.versions), collection=step.collection)):
            return "not run"
        self.model.note(racing.records)
        self.verify(Write(words, step.collection, Rule.THREADS, racing.run()))
        self.seen.situations.add(trace.RACED)
        return "done"

    def change(self, write: Write, act: Callable[[], None]) -> bool:
        """True if the store refused."""
        try:
            act()
        except Refused as refusal:
            held = self.model.held[write.collection]
            allowed = {
                name: list(dict.fromkeys([held.get(name), *outcomes])) for name, outcomes in write.allowed.items()
            }
            self.seen.refusal = self.seen.refusal or str(refusal)
            self.seen.situations.add(trace.WRITE_REFUSED)
            self.verify(Write(f"{write.call} was refused ({refusal})", write.collection, Rule.REFUSALS, allowed))
            return True
        self.verify(write)
        return False

    def verify(self, write: Write) -> None:
        model, name = self.model, write.collection
        self.settled = time.monotonic() + self.caps.write_delay
        if write.is_open:
            self.wait()
        self.seen.situations.update([trace.SHARED] * bool(write.allowed and model.others(name)))
        for each, record in self.patiently(lambda: read_back(self.store, model, write)).items():
            model.put(name, each, record)
        self.seen.situations.update([trace.READ_BACK] * bool(model.held[name]))
        if self.store.has("count") and Rule.COUNT not in self.seen.departures:
            try:
                self.patiently(lambda: self.count(write))
            except Departure as departure:
                self.seen.departures[departure.rule] = departure

    def count(self, write: Write) -> None:
        got, wanted = self.store.count(write.collection), len(self.model.held[write.collection])
        self.seen.situations.update([trace.COUNTED_SOME] * bool(wanted))
        if got != wanted:
            words = f"after {write.call}, count in {write.collection} gave {got}; get gives {plural(wanted, 'record')}"
            raise Departure(Rule.COUNT, "too-high" if got > wanted else "too-low", words)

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


def _typed(record: Record) -> dict[str, str | int | float | bool]:
    return {key: value for key, value in record.metadata.items() if COLUMNS.get(key) is type(value)}


def _listed(ids: list[str]) -> str:
    return ids_words(ids) if len(ids) <= 6 else "many records"


def _outcome(old: Record | None, new: Record | None) -> str:
    return "absent" if new is None else "as it was" if new is old else show(new.metadata)
