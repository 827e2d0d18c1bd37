"""A client of Qdrant."""

from collections.abc import Callable
from typing import Any

from conformance.suites.recognising import Recogniser
from conformance.suites.vectors.adapters.databases import Databases, database_of, is_client
from conformance.suites.vectors.adapters.stores import columns

ALL = 100_000


def condition(where: Any) -> dict[str, Any]:
    op, value = where["op"], where.get("value")
    if "args" in where:
        return {{"and": "must", "or": "should", "not": "must_not"}[op]: [condition(each) for each in where["args"]]}
    if op in ("ne", "nin"):
        return {"must_not": [condition(where | {"op": "eq" if op == "ne" else "in"})]}
    if '"' in where["key"]:
        raise ValueError("a path cannot hold a quotation mark")
    # Early releases have no quotes in a path.
    key = (
        f"metadata.{where['key']}"
        if where["key"].isalnum() and where["key"].isascii()
        else f'metadata."{where["key"]}"'
    )
    if op == "in":
        return {"must": [{"key": key, "match": {"any": value}}]}
    if op == "eq" and not isinstance(value, float):
        return {"must": [{"key": key, "match": {"value": value}}]}
    if isinstance(value, str | bool):
        raise ValueError("a range takes a number")
    # It has no equality of floats, and advises a range.
    bounds = {"eq": ["gte", "lte"], "le": ["lte"], "ge": ["gte"]}.get(op, [op])
    return {"must": [{"key": key, "range": dict.fromkeys(bounds, value)}]}


class Qdrant(Databases):
    is_shared = False
    calls = {
        "write": ("upsert of a Batch", "upload_points", "upload_collection", "batch_update_points"),
        "overwrite": ("update_vectors and overwrite_payload", "update_vectors and set_payload"),
        "get": ("scroll by id",),
        "delete": ("delete by a filter on ids", "batch_update_points"),
        "clear": ("delete_collection", "delete by an empty filter"),
        "search": ("query_batch_points", "query_points in stages", "query_points with fusion", "search"),
        "select": ("scroll in pages",),
    }

    def __init__(self, make: Callable[..., Any], dimension: int) -> None:
        from qdrant_client import models

        super().__init__(make, dimension)
        self.models, self.using = models, self.options.get("vector_name")

    def open(self, client: Any, name: str) -> str:
        if name not in self.names(client):
            metric = self.options.get("metric", "cosine")
            distance = self.models.Distance({"l2": "Euclid"}.get(metric, metric.title()))
            client.create_collection(name, self.named(self.models.VectorParams(size=self.dimension, distance=distance)))
        return name

    def remove(self, name: str) -> None:
        self.client.delete_collection(name)

    @staticmethod
    def names(client: Any) -> list[str]:
        return [each.name for each in client.get_collections().collections]

    def offers(self, collection: str, method: str) -> bool:
        return hasattr(self.client, method)

    def named(self, vector: Any) -> Any:
        return {self.using: vector} if self.using else vector

    def filter(self, where: Any) -> Any:
        return where and self.models.Filter(**condition(where))

    def having(self, ids: list[Any]) -> Any:
        return self.models.Filter(must=[self.models.HasIdCondition(has_id=ids)])

    def upsert(self, collection: str, records: list[Any]) -> None:
        client, models, name, call = self.client, self.models, self.table(collection), self.chosen.get("write", "")
        ids, vectors = columns(records, "id", "vector")
        payloads = [{"text": each["text"], "metadata": each["metadata"]} for each in records]
        points = [
            models.PointStruct(id=point, vector=self.named(vector), payload=payload)
            for point, vector, payload in zip(ids, vectors, payloads, strict=True)
        ]
        uploading = {"batch_size": self.options.get("batch_size", 64), "wait": True}
        if "Batch" in call:
            client.upsert(name, models.Batch(ids=ids, vectors=self.named(vectors), payloads=payloads))
        elif call == "upload_points":
            client.upload_points(name, points, **uploading)
        elif call == "upload_collection":
            client.upload_collection(name, [each.vector for each in points], payloads, ids, **uploading)
        elif call == "batch_update_points":
            client.batch_update_points(name, [models.UpsertOperation(upsert=models.PointsList(points=points))])
        elif call:
            client.update_vectors(name, [models.PointVectors(id=each.id, vector=each.vector) for each in points])
            for each in points:
                getattr(client, call.split()[-1])(name, each.payload, points=[each.id])
        else:
            client.upsert(name, points)

    def get(self, collection: str, ids: list[str]) -> list[Any]:
        if self.chosen.get("get"):
            return self.records(self.client.scroll(self.table(collection), self.having(ids), ALL, with_vectors=True)[0])
        return self.records(self.client.retrieve(self.table(collection), ids, with_vectors=True))

    def delete(self, collection: str, ids: list[Any]) -> None:
        models, name, call = self.models, self.table(collection), self.chosen.get("delete", "")
        if call == "delete_collection":
            self.clear(collection)
        elif call == "batch_update_points":
            self.client.batch_update_points(name, [models.DeleteOperation(delete=models.PointIdsList(points=ids))])
        elif call:
            self.client.delete(
                name, models.FilterSelector(filter=self.having(ids) if "ids" in call else models.Filter())
            )
        else:
            self.client.delete(name, models.PointIdsList(points=ids))

    def search(self, collection: str, vector: list[float], k: int, where: Any) -> list[Any]:
        client, models, name, call = self.client, self.models, self.table(collection), self.chosen.get("search", "")
        wanted = self.filter(where)
        if call == "search" or not hasattr(client, "query_points"):
            return self.records(client.search(name, (self.using, vector) if self.using else vector, wanted, limit=k))
        if call == "query_batch_points":
            asked = {"using": self.using, "limit": k, "with_payload": True}
            requests = [models.QueryRequest(query=vector, filter=each, **asked) for each in (None, wanted)]
            return self.records(client.query_batch_points(name, requests)[-1].points)
        # A first stage that gives all leaves the answer to the second.
        first = models.Prefetch(query=vector, using=self.using, limit=ALL) if call else None
        if "fusion" in call:
            fusion = models.FusionQuery(fusion=models.Fusion.RRF)
            found = client.query_points(name, fusion, prefetch=[first], query_filter=wanted, limit=k)
            return [each | {"score": None} for each in self.records(found.points)]  # those are of ranks
        found = client.query_points(name, vector, using=self.using, prefetch=first, query_filter=wanted, limit=k)
        return self.records(found.points)

    def select(self, collection: str, where: Any) -> list[Any]:
        points, offset = list[Any](), None
        while len(points) < ALL:
            limit = 2 + 3 * len(points) if self.chosen.get("select") else ALL
            more, offset = self.client.scroll(self.table(collection), self.filter(where), limit=limit, offset=offset)
            points += more
            if offset is None:
                break
        return self.records(points)

    def delete_where(self, collection: str, where: Any) -> None:
        self.client.delete(self.table(collection), self.models.FilterSelector(filter=self.filter(where)))

    def count(self, collection: str) -> Any:
        return self.client.count(self.table(collection)).count

    def records(self, points: list[Any]) -> list[Any]:
        return [
            {"id": each.id, "score": getattr(each, "score", None), **each.payload}
            | {"vector": each.vector[self.using] if self.using and each.vector else each.vector}
            for each in points
        ]


def _documented(made: Any) -> dict[str, object]:
    metric = database_of(made).options.get("metric", "cosine")
    return {"metric": metric, "ids": "uuid", "score": "distance" if metric == "l2" else "similarity"}


RECOGNISERS = (Recogniser(is_client("qdrant_client", "QdrantClient"), Qdrant, _documented),)
