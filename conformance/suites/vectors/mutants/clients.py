"""Faults that need a reopen, a second client or threads."""

import json
import time
from collections.abc import Sequence

import numpy as np

from conformance.contracts.values import JsonObject
from conformance.reference.vectors import Store
from conformance.suites.vectors.mutants.base import Indexed, store


@store("persists-no-index", "persistence")
class PersistsNoIndex(Indexed):
    """Saves the rows, but not the index."""

    def dump(self) -> str:
        return json.dumps({name: rows for name, rows in self.collections.items() if not name.startswith("index")})


@store("saves-on-closing", "persistence")
class SavesOnClosing(Store):
    """Saves only when it is closed, so a client beside it sees the data as it was opened."""

    saved = "{}"

    def reopen(self) -> None:
        self.saved = self.dump()
        super().reopen()

    def second_client(self) -> None:
        self.collections = json.loads(self.saved)


@store("normalizes-on-loading", "persistence")
class NormalizesOnLoading(Store):
    """Gives a vector as it was written until it is reopened, and normalized from then on."""

    def reopen(self) -> None:
        for row in (row for rows in self.collections.values() for row in rows.values()):
            row["vector"] = list(row["vector"] / np.linalg.norm(row["vector"]))


@store("persists-no-deletes", "persistence")
class PersistsNoDeletes(Store):
    """Replays a log that holds only the writes."""

    def write(self, collection: str, row: JsonObject) -> None:
        super().write(collection, row)
        super().write(f"log of {collection}", row)

    def dump(self) -> str:
        logs = {name: rows for name, rows in self.collections.items() if name.startswith("log of ")}
        return json.dumps(logs | {name.removeprefix("log of "): rows for name, rows in logs.items()})


@store("copies-without-a-lock", "threads", threads=True)
class CopiesWithoutALock(Store):
    """Writes to a copy of the collection and then swaps it in, so that one of two writers is lost."""

    def upsert(self, collection: str, records: Sequence[JsonObject]) -> None:
        (copy := Store(self.dimension)).collections = {collection: dict(self.rows(collection))}
        copy.upsert(collection, records)
        time.sleep(0.003)
        self.collections[collection] = copy.rows(collection)


@store("numbers-its-rows-afresh", "read-back")
class NumbersItsRowsAfresh(Store):
    """Puts a new record in the next free row. Only `reopen` counts the rows, so a second client starts at the first."""

    miscounts = False

    def second_client(self) -> None:
        self.miscounts = True

    def reopen(self) -> None:
        self.miscounts = False

    def write(self, collection: str, row: JsonObject) -> None:
        if self.miscounts and row["id"] not in self.rows(collection):
            self.delete(collection, list(self.rows(collection))[:1])
        super().write(collection, row)
