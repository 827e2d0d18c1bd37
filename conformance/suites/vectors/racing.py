"""Threads that upsert, search and delete in one collection at once."""

import sys
import threading
from collections.abc import Callable

from conformance.engine.calling import Raised
from conformance.suites.vectors.case import Race, Record, vector_of
from conformance.suites.vectors.client import Client
from conformance.suites.vectors.model import Model
from conformance.suites.vectors.story import ids_words, name_words
from conformance.suites.vectors.trace import Departure, Rule
from conformance.suites.vectors.writing import Outcomes

_SHARED = "shared"


class Racing:
    """In each round a thread writes an id of its own and one that all share. It deletes every other one of its own."""

    def __init__(self, store: Client, model: Model, step: Race, number: int, dimension: int) -> None:
        self.store, self.model, self.step = store, model, step
        self.held = model.held[step.collection]

        def record(name: str, thread: int, turn: int) -> Record:
            vector = vector_of((thread + 1, turn - 2), dimension)
            return Record(name, vector, f"text {number} {thread} {turn}", {"tenant": f"t{thread}"})

        self.batches = [
            [[record(name, thread, turn) for name in (f"t{thread}-{turn}", _SHARED)] for turn in range(step.rounds)]
            for thread in range(step.threads)
        ]
        self.records = [record for batches in self.batches for batch in batches for record in batch]
        self.versions: dict[str, list[Record]] = {name: [record] for name, record in self.held.items()}
        for each in self.records:
            self.versions.setdefault(each.id, []).append(model.over(self.held.get(each.id), each))

    def run(self) -> dict[str, Outcomes]:
        """Gives what may be found afterwards."""
        try:
            _at_once(self._work, self.step.threads)
        except Raised as error:
            raise Departure(Rule.THREADS, f"raises-{error.name}", f"a thread's call raised {error}") from None
        allowed: dict[str, Outcomes] = {_SHARED: []}
        for batches in self.batches:
            allowed[_SHARED].append(self.model.over(self.held.get(_SHARED), batches[-1][1]))
            for turn, (own, _) in enumerate(batches):
                allowed[own.id] = [None if turn % 2 else self.versions[own.id][-1]]
        return allowed

    def _work(self, thread: int) -> None:
        collection, caps = self.step.collection, self.model.caps
        due = {name for name, record in self.held.items() if any(record.vector) and len(self.versions[name]) == 1}
        for turn, batch in enumerate(self.batches[thread]):
            own = batch[0]
            self.store.write("upsert", collection, batch)
            hits = self.store.search(collection, own.vector, len(self.versions), None)
            if not caps.write_delay:
                for hit in hits:
                    if all(self.model.difference(hit, each, whole=False) for each in self.versions.get(hit.id, ())):
                        words = f"a thread's search gave {name_words(hit.id)} as it was never written"
                        raise Departure(Rule.THREADS, "half-written", words)
                if caps.search == "exact" and (missed := (due | {own.id}) - {hit.id for hit in hits}):
                    words = f"a thread's search for all records missed {ids_words(sorted(missed))}, written before it"
                    raise Departure(Rule.THREADS, "lost", words)
            if turn % 2:
                self.store.delete(collection, [own.id])
            else:
                due.add(own.id)


def _at_once(work: Callable[[int], None], count: int) -> None:
    start, errors = threading.Barrier(count), list[BaseException]()

    def run(index: int) -> None:
        try:
            start.wait()
            work(index)
        except BaseException as error:
            errors.append(error)

    # Daemons, so that a deadlock ends with the case's time limit.
    threads = [threading.Thread(target=run, args=(index,), daemon=True) for index in range(count)]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)  # or a store in Python would finish each call before the next thread runs
    try:
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    finally:
        sys.setswitchinterval(interval)
    if errors:
        raise errors[0]
