"""The local mode of Qdrant's client, which is a Python rewrite of the server."""

from collections.abc import Callable, Mapping
from typing import Any

from conformance.engine.scratch import scratch_folder
from conformance.subjects.presets import from_factory
from conformance.subjects.subject import Subject
from conformance.suites.vectors.presets import chosen_metric

PACKAGES = ("qdrant-client",)
VARIANTS = ("local",)


def condition(where: Any) -> dict[str, Any]:
    op, value = where["op"], where.get("value")
    if "args" in where:
        return {{"and": "must", "or": "should", "not": "must_not"}[op]: [condition(each) for each in where["args"]]}
    if op in ("ne", "nin"):
        return {"must_not": [condition(where | {"op": "eq" if op == "ne" else "in"})]}
    if '"' in where["key"]:
        raise ValueError("a path cannot hold a quotation mark")
    key = f'metadata."{where["key"]}"'
    if op == "in":
        return {"must": [{"key": key, "match": {"any": value}}]}
    if op == "eq" and not isinstance(value, float):
        return {"must": [{"key": key, "match": {"value": value}}]}
    if isinstance(value, str | bool):
        raise ValueError("a range takes a number")
    # It has no equality of floats, and advises a range.
    bounds = {"eq": ["gte", "lte"], "le": ["lte"], "ge": ["gte"]}.get(op, [op])
    return {"must": [{"key": key, "range": dict.fromkeys(bounds, value)}]}


class Store:
    def __init__(self, dimension: int, distance: str) -> None:
        from qdrant_client import QdrantClient, models

        self.models, self.folder = models, scratch_folder()
        self.client = QdrantClient(path=self.folder.name)
        self.vectors = models.VectorParams(size=dimension, distance=models.Distance(distance))

    def at(self, collection: str) -> str:
        if not self.client.collection_exists(collection):
            self.client.create_collection(collection, self.vectors)
        return collection

    def filter(self, where: Any) -> Any:
        return where and self.models.Filter(**condition(where))

    def upsert(self, collection: str, records: list[Any]) -> None:
        points = [
            self.models.PointStruct(
                id=each["id"], vector=each["vector"], payload={"text": each["text"], "metadata": each["metadata"]}
            )
            for each in records
        ]
        self.client.upsert(self.at(collection), points)

    def get(self, collection: str, ids: list[str]) -> list[Any]:
        return records_of(self.client.retrieve(self.at(collection), ids, with_vectors=True))

    def delete(self, collection: str, ids: list[Any]) -> None:
        self.client.delete(self.at(collection), self.models.PointIdsList(points=ids))

    def search(self, collection: str, vector: list[float], k: int, where: Any) -> list[Any]:
        found = self.client.query_points(self.at(collection), vector, query_filter=self.filter(where), limit=k)
        return records_of(found.points)

    def select(self, collection: str, where: Any) -> list[Any]:
        return records_of(self.client.scroll(self.at(collection), self.filter(where), limit=100_000)[0])

    def delete_where(self, collection: str, where: Any) -> None:
        self.client.delete(self.at(collection), self.models.FilterSelector(filter=self.filter(where)))

    def count(self, collection: str) -> Any:
        return self.client.count(self.at(collection)).count

    def reopen(self) -> None:
        self.client.close()
        self.client = type(self.client)(path=self.folder.name)

    def close(self) -> None:
        self.client.close()
        self.folder.cleanup()


def records_of(points: list[Any]) -> list[Any]:
    return [
        {"id": each.id, "vector": each.vector, "score": getattr(each, "score", None), **each.payload} for each in points
    ]


def local(distance: str) -> Callable[[int], Store]:
    import qdrant_client  # noqa: F401  (off the first case's clock)

    return lambda dimension: Store(dimension, distance)


def build(variant: str, *, overrides: Mapping[str, object]) -> Subject:
    metric = chosen_metric(overrides, "cosine")
    score = "distance" if metric == "l2" else "similarity"
    capabilities = {"metric": metric, "ids": "uuid", "score": score, "scratch": True}
    return from_factory("vectors", capabilities, local, {"l2": "Euclid"}.get(metric, metric.title()))
