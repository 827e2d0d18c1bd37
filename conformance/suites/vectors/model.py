"""Play steps on a vector store, and read every collection back after each write."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from conformance.engine.display import plural, show
from conformance.stateful.model import Fresh
from conformance.stateful.refusals import UNKNOWN_ID, Refused
from conformance.stateful.trace import Departure
from conformance.suites.vectors import checks, situations
from conformance.suites.vectors.calls import rewrite, through
from conformance.suites.vectors.case import (
    Add,
    AnyStep,
    Clear,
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
    vector_of,
)
from conformance.suites.vectors.copies import check_copies
from conformance.suites.vectors.filtering import Answers, splits
from conformance.suites.vectors.filters import is_claimed, typed_part
from conformance.suites.vectors.holdings import FEW
from conformance.suites.vectors.racing import Racing
from conformance.suites.vectors.reading import Reader, listed
from conformance.suites.vectors.rebuilding import explain
from conformance.suites.vectors.story import collection_words, ids_words, name_words, step_words
from conformance.suites.vectors.writing import Write, outcomes_of, read_back

_NOT_CLAIMED = "not claimed"


class Collections(Reader):
    def label(self, number: int, step: AnyStep) -> str:
        return f"{number:02} {step_words(step, self.dimension)}"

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
                jobs = ["write", *self._special_write(step.collection, records)]
                write = partial(self.write, "upsert", step.collection, records, words)
                answer = by(jobs, write)
                if isinstance(step, Upsert) and not answer.startswith("refused") and self._is_unusual(step, records):
                    rewrite(self.client, self.trace, step, write)
                return answer
            case Add() if self.client.has("add"):
                records = step.records(number, self.dimension)
                return by(["write"], lambda: self.write("add", step.collection, records, words))
            case Delete() | Drop():
                return by(["delete"], lambda: self.delete(step, words))
            case Clear():
                every = Delete(tuple(self.holdings.held[step.collection]), collection=step.collection)
                if not every.ids:
                    return "done"
                # A call that takes no ids may reach further than the reads that showed the store to be empty.
                return by(["delete", *["clear"] * self.caps.scratch], lambda: self.delete(every, words))
            case DeleteWhere() if self.client.has("delete_where"):
                return self.delete_where(step, words)
            case Reopen() if methods := self.store.reopenings:
                self.before_reopening(step.collection)
                self.reopen(checks.persistence, methods[:1] if step.beside else methods)
                return "done"
            case Race() if checks.threads.claimed(self.caps):
                return self.race(number, step, words)
        return _NOT_CLAIMED

    def _special_write(self, collection: str, records: list[Record]) -> list[str]:
        """Only ordinary records, since such a write may be several calls, of which a refusal would leave some made."""
        ids, held = {each.id for each in records}, self.holdings.held[collection].keys()
        if not self._suits_other_calls(records):
            return []
        if self.client.accepting.write_advice(collection, records) is None:
            return []
        return ["overwrite"] if held >= ids else ["insert"] * held.isdisjoint(ids)

    def _is_unusual(self, step: Upsert, records: list[Record]) -> bool:
        """Records that a store may refuse, and that `_special_write` therefore gives to no call for updates."""
        return self._suits_other_calls(records) and self.client.accepting.write_advice(step.collection, records) is None

    def _suits_other_calls(self, records: list[Record]) -> bool:
        return self.store.has("library_calls") and 0 < len({each.id for each in records}) == len(records)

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
        if not refused and self.caps.payload:
            self._check_copies(collection, records)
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

    def _check_copies(self, collection: str, records: list[Record]) -> None:
        for record, sent in zip(records, self.client.nested, strict=True):
            held = isinstance(sent, list | dict) and self.holdings.held[collection].get(record.id)
            if held and held.vector is record.vector:  # it was not skipped, nor replaced later in the batch
                self.saw(situations.NESTED)
                check_copies(self.client, collection, held, sent)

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
        act = partial(self.change, write, lambda: self.client.delete_where(name, step.where))
        if through(self.client, self.trace, step, ["delete_where"], lambda: "refused" * act()):
            return "refused"
        self.trace.situations.update([situations.SPLIT_TWO_WAYS] * splits(matches))
        return listed(sorted(matches.keys() - held.keys()))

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


def _outcome(old: Record | None, new: Record | None) -> str:
    return "absent" if new is None else "as it was" if new is old else show(new.metadata)
