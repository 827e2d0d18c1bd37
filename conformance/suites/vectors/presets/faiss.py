"""LangChain's `FAISS`, on a flat index."""

from collections.abc import Callable
from typing import Any

from conformance.engine.scratch import scratch_folder
from conformance.subjects.presets import from_factory
from conformance.subjects.subject import Subject
from conformance.suites.vectors.adapters.langchain import LangChainStores

PACKAGES = ("langchain-community", "faiss-cpu")
VARIANTS = ("langchain",)
# It documents that a filter looks only at the `fetch_k` nearest records.
CAPABILITIES = {"metric": "l2", "score": "distance", "dialect": "faiss", "fetch_k": 20, "scratch": True}


class Store(LangChainStores):
    def upsert(self, collection: str, records: list[Any]) -> None:  # it has none
        latest = {each["id"]: each for each in records}
        if taken := [each["id"] for each in self.get(collection, list(latest))]:
            self.delete(collection, taken)
        self.add(collection, list(latest.values()))

    def add(self, collection: str, records: list[Any]) -> None:
        self.add_documents(collection, records)

    def reopen(self) -> None:
        for name, store in self.stores.items():
            with scratch_folder() as folder:
                store.save_local(folder)
                self.stores[name] = store.load_local(folder, self.embedding, allow_dangerous_deserialization=True)


def flat_index() -> Callable[[int], Store]:
    import faiss
    from langchain_community.docstore.in_memory import InMemoryDocstore
    from langchain_community.vectorstores import FAISS

    def make(embedding: Any, dimension: int) -> Any:
        return FAISS(embedding, faiss.IndexFlatL2(dimension), InMemoryDocstore(), {})

    return lambda dimension: Store(make, dimension)


def build(variant: str) -> Subject:
    return from_factory("vectors", CAPABILITIES, flat_index)
