"""The FAISS store of mem0, without the memory above it."""

import logging
import os
from collections.abc import Callable, Iterator
from typing import Any

from conformance.engine.scratch import scratch_folder
from conformance.subjects.presets import from_factory
from conformance.subjects.subject import Subject
from conformance.suites.vectors.adapters.stores import Stores

PACKAGES = ("mem0ai", "faiss-cpu")
VARIANTS = ("faiss",)
CAPABILITIES = {"metric": "l2", "dialect": "equals", "scratch": True}


class Store(Stores):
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
        return [record(hit) for hit in self.at(collection).search("", [vector], top_k=k, filters=own(where))]

    def select(self, collection: str, where: Any) -> list[Any]:
        return [record(each) for each in self.at(collection).list(own(where), top_k=100_000)[0]]


def own(pairs: Any) -> Any:
    if pairs and "data" in pairs:
        raise ValueError("mem0 keeps the text under the key data")
    return pairs


def record(found: Any) -> dict[str, Any]:
    metadata = dict(found.payload)
    return {"id": found.id, "text": metadata.pop("data"), "metadata": metadata, "score": found.score}


def on_faiss() -> Iterator[Callable[[int], Store]]:
    def make(dimension: int) -> Iterator[Any]:
        with scratch_folder() as folder:
            store = FAISS("records", f"{folder}/faiss", embedding_model_dims=dimension)
            store.path = ""  # or it writes the whole store to disk for each deleted record
            yield store

    with scratch_folder() as home:
        os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=home)
        from mem0.vector_stores.faiss import FAISS

        logging.disable(logging.WARNING)
        yield lambda dimension: Store(make, dimension)


def build(variant: str) -> Subject:
    return from_factory("vectors", CAPABILITIES, on_faiss)
