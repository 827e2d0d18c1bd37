"""Faults in what is written, refused and deleted."""

import json
from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from conformance.contracts.values import JsonObject
from conformance.contracts.vectors import Scalar
from conformance.reference.vectors import Store
from conformance.suites.vectors.mutants.base import Hits, Indexed, Where, store


@store("add-always-raises", "no-crash")
class AddAlwaysRaises(Store):
    """Its test for a taken id is always true."""

    def add(self, collection: str, records: Sequence[JsonObject]) -> None:
        raise ValueError("the id is taken")


@store("delete-where-always-raises", "accepts")
class DeleteWhereAlwaysRaises(Store):
    """Has `delete_where`, and refuses every filter there."""

    def delete_where(self, collection: str, where: JsonObject) -> None:
        raise ValueError("unsupported filter")


@store("takes-only-ascii", "accepts")
class TakesOnlyAscii(Store):
    """Encodes each text as ASCII."""

    def checked(self, record: JsonObject) -> JsonObject:
        return super().checked(record | {"text": record["text"].encode("ascii").decode()})


@store("takes-the-filter-apart", "arguments")
class TakesTheFilterApart(Store):
    """Pops the operator off the caller's filter, which then cannot be used again."""

    def select(self, collection: str, where: Where = None) -> Hits:
        return super().select(collection, where and {"op": where.pop("op"), **where})


@store("writes-15-digits", "exact-floats")
class Writes15Digits(Store):
    """Saves a float with 15 digits."""

    def write(self, collection: str, row: JsonObject) -> None:
        floats = {key: float(f"{each:.15g}") for key, each in row["metadata"].items() if isinstance(each, float)}
        super().write(collection, row | {"metadata": row["metadata"] | floats})


@store("keeps-eight-keys", "read-back")
class KeepsEightKeys(Store):
    """Has room for eight keys of metadata."""

    def write(self, collection: str, row: JsonObject) -> None:
        super().write(collection, row | {"metadata": dict(list(row["metadata"].items())[:8])})


@store("drops-falsy-values", "read-back")
class DropsFalsyValues(Store):
    """Leaves 0, false and the empty string out of the metadata."""

    def write(self, collection: str, row: JsonObject) -> None:
        super().write(collection, row | {"metadata": {key: value for key, value in row["metadata"].items() if value}})


@store("loses-the-last-batch", "read-back")
class LosesTheLastBatch(Store):
    """Writes a long list in batches of 100, and forgets the remainder."""

    def upsert(self, collection: str, records: Sequence[JsonObject]) -> None:
        super().upsert(collection, records[: len(records) // 100 * 100 or None])


@store("merges-metadata", "overwrites")
class MergesMetadata(Store):
    """Keeps the keys that an overwrite leaves out, and does not say so."""

    def write(self, collection: str, row: JsonObject) -> None:
        old = self.rows(collection).get(row["id"], row)
        super().write(collection, row | {"metadata": old["metadata"] | row["metadata"]})


@store("skips-the-same-text", "overwrites")
class SkipsTheSameText(Store):
    """Takes a record whose text has not changed for unchanged."""

    def write(self, collection: str, row: JsonObject) -> None:
        if self.rows(collection).get(row["id"], {}).get("text") != row["text"]:
            super().write(collection, row)


@store("index-keeps-the-first", "overwrites")
class IndexKeepsTheFirst(Indexed):
    """Does not index an id again when it is overwritten."""

    def write(self, collection: str, row: JsonObject) -> None:
        Store.write(self, collection, row)
        self.index(collection).setdefault(row["id"], row)


@store("index-keeps-the-deleted", "deletes")
class IndexKeepsTheDeleted(Indexed):
    """Deletes the row, but not its entry in the index."""

    def delete(self, collection: str, ids: Sequence[str]) -> None:
        Store.delete(self, collection, ids)


@store("no-ids-is-all", "deletes")
class NoIdsIsAll(Store):
    """Takes an empty list of ids for no condition, and deletes everything."""

    def delete(self, collection: str, ids: Sequence[str]) -> None:
        super().delete(collection, ids or list(self.rows(collection)))

    def delete_where(self, collection: str, where: JsonObject) -> None:
        super().delete(collection, [row["id"] for row in self.select(collection, where)])


@store("add-keeps-the-text", "add")
class AddKeepsTheText(Store):
    """For a taken id, writes the new vector and metadata beside the old text."""

    def add(self, collection: str, records: Sequence[JsonObject]) -> None:
        rows = self.rows(collection)
        self.upsert(collection, [each | {"text": rows.get(each["id"], each)["text"]} for each in records])


@store("deletes-before-it-checks", "harmless-refusal")
class DeletesBeforeItChecks(Store):
    """Upserts by deleting and then inserting, so that a refused batch loses the old records."""

    def upsert(self, collection: str, records: Sequence[JsonObject]) -> None:
        self.delete(collection, [record["id"] for record in records])
        super().upsert(collection, records)


@store("counts-every-collection", "count")
class CountsEveryCollection(Store):
    """Counts the whole table."""

    def count(self, collection: str) -> int:
        return sum(map(len, self.collections.values()))


@store("drifts", "snapshot", threads=True)
class Drifts(Store):
    """Keeps every rule, but `add` now overwrites a taken id."""

    def add(self, collection: str, records: Sequence[JsonObject]) -> None:
        self.upsert(collection, records)


class Nesting(Store):
    """Takes lists, objects and null, and keeps what `kept` makes of each."""

    kept: Any = staticmethod(deepcopy)
    given: Any = staticmethod(deepcopy)

    def checked(self, record: JsonObject) -> JsonObject:
        pairs = record["metadata"].items()
        metadata = {key: each if isinstance(each, Scalar) else self.kept(each) for key, each in pairs}
        return super().checked(record | {"metadata": {}}) | {"metadata": metadata}

    def get(self, collection: str, ids: Sequence[str]) -> Hits:
        return list(self.given(super().get(collection, ids)))

    def search(self, collection: str, vector: Sequence[float], k: int, where: Where = None) -> Hits:
        return deepcopy(super().search(collection, vector, k, where))


@store("flattens-lists", "read-back")
class FlattensLists(Nesting):
    """Keeps a list or an object as its JSON, and gives that text back."""

    kept = staticmethod(json.dumps)


@store("keeps-the-callers-list", "own-copies")
class KeepsTheCallersList(Nesting):
    """Copies the metadata, but not what is in it."""

    kept = staticmethod(lambda value: value)


@store("gives-its-own-list", "own-copies")
class GivesItsOwnList(Nesting):
    """`get` copies the metadata, but not what is in it."""

    given = staticmethod(list)
