"""The FAISS store of mem0."""

from typing import Any

from conformance.engine.scratch import scratch_folder
from conformance.suites.recognising import Recogniser, is_a, is_exactly
from conformance.suites.vectors.adapters.stores import Stores


class Mem0Stores(Stores):
    calls = {"overwrite": ("update in parts",), "clear": ("reset",)}

    def upsert(self, collection: str, records: list[Any]) -> None:
        store, new = self.at(collection), {}
        for each in records:
            own(each["metadata"])
        for each in records:
            payload = each["metadata"] | {"data": each["text"]}
            if self.chosen.get("write"):
                store.update(each["id"], payload=payload)
                store.update(each["id"], vector=each["vector"])
            elif store.get(each["id"]):
                store.update(each["id"], each["vector"], payload)
            else:
                new[each["id"]] = each["vector"], payload
        if new:
            store.insert([vector for vector, _ in new.values()], [payload for _, payload in new.values()], list(new))

    def get(self, collection: str, ids: list[str]) -> list[Any]:
        return [record(found) for name in ids if (found := self.at(collection).get(name))]

    def delete(self, collection: str, ids: list[str]) -> None:
        if self.chosen.get("delete"):
            self.at(collection).reset()
            return
        for name in ids:
            self.at(collection).delete(name)

    def search(self, collection: str, vector: list[float], k: int, where: Any) -> list[Any]:
        return [record(hit) for hit in self.at(collection).search("", [vector], k, filters(where))]

    def select(self, collection: str, where: Any) -> list[Any]:
        return [record(each) for each in self.at(collection).list(filters(where), 100_000)[0]]


class SavedMem0(Mem0Stores):
    def reopen(self) -> None:
        for name, old in self.stores.items():
            with scratch_folder() as folder:
                path, old.path = old.path, folder
                old._save()
                settings = old.distance_strategy, old.normalize_L2, old.embedding_model_dims
                self.stores[name] = type(old)(old.collection_name, folder, *settings)
                self.stores[name].path = path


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
    return {
        "metric": "cosine" if metric == "l2" and store.normalize_L2 else metric,
        "operators": ["eq", "ne", "lt", "le", "gt", "ge", "in", "nin"],
    }


RECOGNISERS = (
    Recogniser(is_exactly("mem0", "FAISS"), SavedMem0, _documented),
    Recogniser(is_a("mem0", "FAISS"), Mem0Stores, _documented),
)
