from typing import Any

import faiss
from langchain_community.docstore import InMemoryDocstore
from langchain_community.vectorstores import FAISS
from langchain_core.embeddings import FakeEmbeddings
from mem0.vector_stores.langchain import Langchain


class Store:
    def __init__(self, dimension: int) -> None:
        self.dimension, self.stores = dimension, {}

    def at(self, collection: str) -> Langchain:
        if collection not in self.stores:
            index = faiss.IndexFlatL2(self.dimension)
            self.stores[collection] = Langchain(FAISS(FakeEmbeddings(size=index.d), index, InMemoryDocstore(), {}))
        return self.stores[collection]

    def upsert(self, collection: str, records: list[Any]) -> None:
        for each in records:
            self.delete(collection, [each["id"]])
            self.at(collection).insert([each["vector"]], [each["metadata"] | {"data": each["text"]}], [each["id"]])

    def get(self, collection: str, ids: list[str]) -> list[Any]:
        return [record(found) for id in ids if (found := self.at(collection).get(id))]

    def delete(self, collection: str, ids: list[str]) -> None:
        for each in self.get(collection, ids):
            self.at(collection).delete(each["id"])

    def search(self, collection: str, vector: list[float], k: int, where: Any) -> list[Any]:
        return [record(hit) for hit in self.at(collection).search("", vector, k, where)]


def record(found: Any) -> dict[str, Any]:
    metadata = dict(found.payload)
    return {"id": found.id, "text": metadata.pop("data"), "metadata": metadata}


def open_vectors(dimension: int) -> Store:
    return Store(dimension)
