"""Faults in ranking."""

from collections.abc import Sequence

import numpy as np

from conformance.contracts.values import JsonObject
from conformance.reference.vectors import Floats, Store
from conformance.suites.vectors.mutants.base import Hits, Where, store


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
