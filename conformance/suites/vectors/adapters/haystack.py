"""A Haystack `DocumentStore`."""

import importlib
import inspect
from collections.abc import Callable
from typing import Any

from conformance.engine.scratch import scratch_folder
from conformance.suites.recognising import Recogniser, has, is_exactly
from conformance.suites.vectors.adapters.stores import Stores


def retriever_of(store: Any) -> Callable[..., Any]:
    """The protocol has no search. Each integration keeps a retriever for its store in a package of the same name."""
    for kind in type(store).__mro__:
        root, found, rest = kind.__module__.partition(".document_stores.")
        if found and root in ("haystack", "haystack_integrations"):
            package = importlib.import_module(f"{root}.components.retrievers.{rest.partition('.')[0]}")
            for name in [*dir(package), *getattr(package, "__all__", ())]:
                if name.endswith("EmbeddingRetriever"):
                    retriever = getattr(package, name)(document_store=store)
                    return lambda **query: retriever.run(**query)["documents"]
    if not inspect.ismethod(method := getattr(store, "embedding_retrieval", None)):
        raise NotImplementedError("it needs a method embedding_retrieval(query_embedding, filters, top_k)")
    return method


class HaystackStores(Stores):
    def upsert(self, collection: str, records: list[Any]) -> None:
        self.write(collection, records, "overwrite")

    def add(self, collection: str, records: list[Any]) -> None:
        self.write(collection, records, "skip")

    def write(self, collection: str, records: list[Any], policy: str) -> None:
        from haystack import Document
        from haystack.document_stores.types import DuplicatePolicy

        documents = [
            Document(id=each["id"], content=each["text"], meta=each["metadata"], embedding=each["vector"])
            for each in records
        ]
        self.at(collection).write_documents(documents, policy=DuplicatePolicy(policy))

    def get(self, collection: str, ids: list[str]) -> list[Any]:
        wanted = set(ids)
        return [from_haystack(each) for each in self.at(collection).filter_documents() if each.id in wanted]

    def delete(self, collection: str, ids: list[str]) -> None:
        self.at(collection).delete_documents(ids)

    def search(self, collection: str, vector: list[float], k: int, where: Any) -> list[Any]:
        hits = retriever_of(self.at(collection))(query_embedding=vector, filters=where, top_k=k)
        return [from_haystack(each) | {"score": each.score} for each in hits]

    def select(self, collection: str, where: Any) -> list[Any]:
        return [from_haystack(each) for each in self.at(collection).filter_documents(where)]

    def count(self, collection: str) -> Any:
        return self.at(collection).count_documents()


class HaystackStoresThatDeleteByFilter(HaystackStores):
    def delete_where(self, collection: str, where: Any) -> None:
        self.at(collection).delete_by_filter(where)


class SavedInMemory(HaystackStoresThatDeleteByFilter):
    def reopen(self) -> None:
        for name, store in self.stores.items():
            with scratch_folder() as folder:
                store.save_to_disk(f"{folder}/store.json")
                store.delete_all_documents()  # a store of the same index would share them
                self.stores[name] = store.load_from_disk(f"{folder}/store.json")

    def close(self) -> None:
        for store in self.stores.values():
            store.delete_all_documents()


def from_haystack(document: Any) -> dict[str, Any]:
    return {"id": document.id, "text": document.content, "metadata": document.meta, "vector": document.embedding}


def _documented(store: Any) -> dict[str, object]:
    dot = getattr(store, "embedding_similarity_function", None) == "dot_product"
    return {"dialect": "haystack", **({"metric": "dot"} if dot else {})}


def _saves(store: Any) -> bool:
    return is_exactly("haystack", "InMemoryDocumentStore")(store) and has("delete_by_filter", "delete_all_documents")(
        store
    )


RECOGNISERS = (
    Recogniser(_saves, SavedInMemory, _documented),
    Recogniser(
        has("write_documents", "filter_documents", "delete_by_filter"), HaystackStoresThatDeleteByFilter, _documented
    ),
    Recogniser(has("write_documents", "filter_documents"), HaystackStores, _documented),
)
