"""Vector stores with one fault each."""

import json
import re
import time
from collections.abc import Callable, Sequence
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np

from conformance.contracts.values import JsonObject
from conformance.contracts.vectors import Scalar, VectorCaps
from conformance.engine.mutant import mutant
from conformance.reference.vectors import Floats, Rows, Store

Hits = list[JsonObject]
Where = JsonObject | None


def store(name: str, check: str, **declared: Any) -> Callable[[type[Store]], type[Store]]:
    def register(kind: type[Store]) -> type[Store]:
        subject = SimpleNamespace(open_vectors=partial(kind, caps=VectorCaps(**declared)), __doc__=kind.__doc__)
        mutant(f"vectors-{name}", f"vectors.{check}", scratch=True, **declared)(subject)
        return kind

    return register


@store("k-beyond-the-end", "no-crash")
class KBeyondTheEnd(Store):
    """Partitions at k, also when there are fewer records."""

    def nearest(self, rows: Hits, query: Floats, k: int) -> list[tuple[JsonObject, float]]:
        np.argpartition(np.zeros(len(rows) or k), k - 1)
        return super().nearest(rows, query, k)


@store("widens-for-ever", "terminates")
class WidensForEver(Store):
    """Widens a filtered search until it has k hits, though fewer may match."""

    def search(self, collection: str, vector: Sequence[float], k: int, where: Where = None) -> Hits:
        while where and 0 < len(super().search(collection, vector, k, where)) < k <= self.count(collection):
            pass
        return super().search(collection, vector, k, where)


@store("ids-shared-by-collections", "isolation")
class IdsSharedByCollections(Store):
    """Keeps all collections in one table whose key is the id alone."""

    def write(self, collection: str, row: JsonObject) -> None:
        super().write(next((name for name, rows in self.collections.items() if row["id"] in rows), collection), row)


@store("deletes-everywhere", "isolation")
class DeletesEverywhere(Store):
    """Deletes an id from every collection."""

    def delete(self, collection: str, ids: Sequence[str]) -> None:
        for name in self.collections:
            super().delete(name, ids)


@store("searches-by-prefix", "isolation")
class SearchesByPrefix(Store):
    """Searches every collection whose name begins with the one that was asked."""

    def indexed(self, collection: str) -> Hits:
        return [row for name, rows in self.collections.items() if name.startswith(collection) for row in rows.values()]


class Renaming(Store):
    """Makes a table's name of a collection's."""

    table: Any

    def rows(self, collection: str) -> Rows:
        return super().rows(type(self).table(collection))


@store("folds-names", "isolation")
class FoldsNames(Renaming):
    """Takes `Acme` and `acme` for one collection."""

    table = str.lower


@store("mends-names", "isolation")
class MendsNames(Renaming):
    """Writes a dot in a name as a hyphen."""

    table = partial(re.sub, r"\.", "-")


@store("cuts-names", "isolation")
class CutsNames(Renaming):
    """Keeps 63 characters of a name."""

    table = "{:.63}".format


@store("no-name-is-all", "isolation")
class NoNameIsAll(Store):
    """Takes the empty name for no condition, and searches every collection."""

    def indexed(self, collection: str) -> Hits:
        names = [collection] if collection else self.collections
        return [row for name in names for row in self.rows(name).values()]


@store("metadata-names-the-owner", "isolation")
class MetadataNamesTheOwner(Store):
    """Keeps the owner among the metadata, where the caller's own key overrides it."""

    def write(self, collection: str, row: JsonObject) -> None:
        owner = ({"tenant_id": collection} | row["metadata"])["tenant_id"]
        super().write(owner, row)


@store("filter-names-the-owner", "isolation")
class FilterNamesTheOwner(Store):
    """Merges the caller's filter over its own condition on the owner."""

    def search(self, collection: str, vector: Sequence[float], k: int, where: Where = None) -> Hits:
        if where and (where["op"], where.get("key")) == ("eq", "_shelf"):
            collection, where = where["value"], None
        return super().search(collection, vector, k, where)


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


class Indexed(Store):
    """Searches an index that is kept beside the rows."""

    def index(self, collection: str) -> Rows:
        return self.rows(f"index of {collection}")

    def indexed(self, collection: str) -> Hits:
        return list(self.index(collection).values())

    def write(self, collection: str, row: JsonObject) -> None:
        super().write(collection, row)
        self.index(collection)[row["id"]] = row

    def delete(self, collection: str, ids: Sequence[str]) -> None:
        super().delete(collection, ids)
        super().delete(f"index of {collection}", ids)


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


@store("cosine-without-lengths", "top-k")
class CosineWithoutLengths(Store):
    """Takes every vector for normalized."""

    def distances(self, matrix: Floats, query: Floats) -> Floats:
        return 1 - matrix @ query


@store("wrong-after-deletes", "top-k")
class WrongAfterDeletes(Store):
    """Once a fifth of a collection is deleted, scans it with a heap that keeps the farthest records."""

    def delete(self, collection: str, ids: Sequence[str]) -> None:
        self.rows(f"deleted from {collection}").update({row["id"]: row for row in self.get(collection, ids)})
        super().delete(collection, ids)

    def search(self, collection: str, vector: Sequence[float], k: int, where: Where = None) -> Hits:
        hits = super().search(collection, vector, self.count(collection) + 1, where)
        return hits[-k:] if 4 * self.count(f"deleted from {collection}") > self.count(collection) else hits[:k]


@store("caps-k", "top-k")
class CapsK(Store):
    """Gives at most 40 hits."""

    def search(self, collection: str, vector: Sequence[float], k: int, where: Where = None) -> Hits:
        return super().search(collection, vector, min(k, 40), where)


@store("indexes-the-newest", "recall", search="approximate")
class IndexesTheNewest(Store):
    """Its index has room for the newest 32 records."""

    def indexed(self, collection: str) -> Hits:
        return super().indexed(collection)[-32:]


@store("worst-hit-first", "best-first")
class WorstHitFirst(Store):
    """Gives the right hits, in the order in which they leave a heap."""

    def search(self, collection: str, vector: Sequence[float], k: int, where: Where = None) -> Hits:
        return super().search(collection, vector, k, where)[::-1]


@store("distance-as-similarity", "scores")
class DistanceAsSimilarity(Store):
    """Gives distances, and calls them similarities."""

    def score(self, distance: float) -> float:
        return distance


@store("truncates-the-operand", "filters")
class TruncatesTheOperand(Store):
    """Casts a float to the integer that it is compared with, so that 2 equals 2.5."""

    def compare(self, op: str, held: Scalar, operand: Scalar) -> bool:
        return super().compare(op, held, int(operand) if (type(held), type(operand)) == (int, float) else operand)


@store("compares-as-text", "filters")
class ComparesAsText(Store):
    """Compares the texts of values, so that 2 equals "2" and 10 is less than 9."""

    def compare(self, op: str, held: Scalar, operand: Scalar) -> bool:
        return super().compare(op, str(held), str(operand))


@store("ignores-case", "filters")
class IgnoresCase(Store):
    """Compares strings without regard to case or trailing spaces."""

    def compare(self, op: str, held: Scalar, operand: Scalar) -> bool:
        one, other = (each.lower().rstrip() if isinstance(each, str) else each for each in (held, operand))
        return super().compare(op, one, other)


@store("bounds-exclude", "filters")
class BoundsExclude(Store):
    """Takes `le` for `lt`."""

    def compare(self, op: str, held: Scalar, operand: Scalar) -> bool:
        return super().compare("lt" if op == "le" else op, held, operand)


@store("reads-three-operands", "filters")
class ReadsThreeOperands(Store):
    """Reads the first three values of an `in`."""

    def matches(self, metadata: JsonObject, where: JsonObject) -> bool:
        return super().matches(metadata, where | {"value": where["value"][:3]} if where["op"] == "in" else where)


@store("selects-one-page", "filters")
class SelectsOnePage(Store):
    """`select` gives the first 100 records."""

    def select(self, collection: str, where: Where = None) -> Hits:
        return super().select(collection, where)[:100]


@store("filters-after-top-k", "filtered-search")
class FiltersAfterTopK(Store):
    """Takes twice k of the nearest records, and only then applies the filter."""

    def search(self, collection: str, vector: Sequence[float], k: int, where: Where = None) -> Hits:
        return self.matching(super().search(collection, vector, 2 * k), where)[:k]


@store("post-filters", "enough-hits", filtering="post")
class PostFilters(Store):
    """Applies the filter to the k nearest records, and says so."""


@store("search-drops-missing-keys", "agreement")
class SearchDropsMissingKeys(Store):
    """A record without the key matches `ne` in `select`, but not in a search."""

    def search(self, collection: str, vector: Sequence[float], k: int, where: Where = None) -> Hits:
        (strict := Store(self.dimension, VectorCaps(missing="excluded"))).collections = self.collections
        return strict.search(collection, vector, k, where)


@store("delete-where-takes-one", "agreement")
class DeleteWhereTakesOne(Store):
    """`delete_where` stops at the first match."""

    def delete_where(self, collection: str, where: JsonObject) -> None:
        self.delete(collection, [row["id"] for row in self.select(collection, where)[:1]])


@store("parts-drop-missing-keys", "logic")
class PartsDropMissingKeys(Store):
    """A record without the key matches `ne` alone, but not inside another filter."""

    def matches(self, metadata: JsonObject, where: JsonObject) -> bool:
        caps = VectorCaps(missing="excluded" if "args" in where else "matches")
        return Store(self.dimension, caps).matches(metadata, where)


@store("edits-change-missing-keys", "afresh")
class EditsChangeMissingKeys(Store):
    """After its first overwrite it answers from an index of keys, which lacks the records without one."""

    def write(self, collection: str, row: JsonObject) -> None:
        if row["id"] in self.rows(collection):
            self.caps = VectorCaps(missing="excluded")
        super().write(collection, row)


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


@store("drifts", "snapshot", threads=True)
class Drifts(Store):
    """Keeps every rule, but `add` now overwrites a taken id."""

    def add(self, collection: str, records: Sequence[JsonObject]) -> None:
        self.upsert(collection, records)
