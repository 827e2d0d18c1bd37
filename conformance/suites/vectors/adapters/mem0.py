"""The FAISS store of mem0."""

from typing import Any

from conformance.suites.recognising import Recogniser, is_a
from conformance.suites.vectors.adapters.stores import Stores


class Mem0Stores(Stores):
    def upsert(self, collection: str, records: list[Any]) -> None:
        store, new = self.at(collection), {}
        for each in records:
            own(each["metadata"])
        for each in records:
            payload = each["metadata"] | {"data": each["text"]}
            if store.get(each["id"]):
                store.update(each["id"], each["vector"], payload)
            else:
                new[each["id"]] = each["vector"], payload
        if new:
            store.insert([vector for vector, _ in new.values()], [payload for _, payload in new.values()], list(new))

    def get(self, collection: str, ids: list[str]) -> list[Any]:
        return [record(found) for name in ids if (found := self.at(collection).get(name))]

    def delete(self, collection: str, ids: list[str]) -> None:
        for name in ids:
            self.at(collection).delete(name)

    def search(self, collection: str, vector: list[float], k: int, where: Any) -> list[Any]:
        return [record(hit) for hit in self.at(collection).search("", [vector], top_k=k, filters=filters(where))]

    def select(self, collection: str, where: Any) -> list[Any]:
        return [record(each) for each in self.at(collection).list(filters(where), top_k=100_000)[0]]


def own(keys: Any) -> None:
    if "data" in keys:
        raise ValueError("mem0 keeps the text under the key data")


def filters(where: Any) -> Any:
    """As `Memory.search` documents them, and hands them to its store."""
    if not where:
        return None
    own([where["key"]])
    operator = {"le": "lte", "ge": "gte"}.get(where["op"], where["op"])
    return {where["key"]: where["value"] if operator == "eq" else {operator: where["value"]}}


def record(found: Any) -> dict[str, Any]:
    metadata = dict(found.payload)
    return {"id": found.id, "text": metadata.pop("data"), "metadata": metadata, "score": found.score}


def _documented(store: Any) -> dict[str, object]:
    metric = {"euclidean": "l2", "inner_product": "dot"}.get(store.distance_strategy.lower(), "cosine")
    return {"metric": metric, "operators": ["eq", "ne", "lt", "le", "gt", "ge", "in", "nin"]}


RECOGNISERS = (Recogniser(is_a("mem0", "FAISS"), Mem0Stores, _documented),)
