"""Threads that upsert, search and delete in one collection at once."""

from conformance.engine.calling import Raised
from conformance.stateful.overlap import at_once
from conformance.stateful.trace import Departure
from conformance.suites.vectors import checks
from conformance.suites.vectors.case import Race, Record, vector_of
from conformance.suites.vectors.client import Client
from conformance.suites.vectors.holdings import Holdings
from conformance.suites.vectors.story import ids_words, name_words
from conformance.suites.vectors.writing import Outcomes

_SHARED = "shared"


class Racing:
    """In each round a thread writes an id of its own and one that all share. It deletes every other one of its own."""

    def __init__(self, store: Client, holdings: Holdings, step: Race, number: int, dimension: int) -> None:
        self.store, self.holdings, self.step = store, holdings, step
        self.held = holdings.held[step.collection]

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
            self.versions.setdefault(each.id, []).append(holdings.over(self.held.get(each.id), each))

    def run(self) -> dict[str, Outcomes]:
        """Gives what may be found afterwards."""
        try:
            at_once(self._work, self.step.threads)
        except Raised as error:
            raise Departure(checks.threads, f"raises-{error.name}", f"a thread's call raised {error}") from None
        allowed: dict[str, Outcomes] = {_SHARED: []}
        for batches in self.batches:
            allowed[_SHARED].append(self.holdings.over(self.held.get(_SHARED), batches[-1][1]))
            for turn, (own, _) in enumerate(batches):
                allowed[own.id] = [None if turn % 2 else self.versions[own.id][-1]]
        return allowed

    def _work(self, thread: int) -> None:
        collection, caps = self.step.collection, self.holdings.caps
        due = {name for name, record in self.held.items() if any(record.vector) and len(self.versions[name]) == 1}
        for turn, batch in enumerate(self.batches[thread]):
            own = batch[0]
            self.store.write("upsert", collection, batch)
            hits = self.store.search(collection, own.vector, len(self.versions), None)
            if not caps.write_delay:
                for hit in hits:
                    if all(self.holdings.difference(hit, each, whole=False) for each in self.versions.get(hit.id, ())):
                        words = f"a thread's search gave {name_words(hit.id)} as it was never written"
                        raise Departure(checks.threads, "half-written", words)
                if caps.search == "exact" and (missed := (due | {own.id}) - {hit.id for hit in hits}):
                    words = f"a thread's search for all records missed {ids_words(sorted(missed))}, written before it"
                    raise Departure(checks.threads, "lost", words)
            if turn % 2:
                self.store.delete(collection, [own.id])
            else:
                due.add(own.id)
