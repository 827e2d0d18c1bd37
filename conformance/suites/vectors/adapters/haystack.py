"""A Haystack `DocumentStore`."""

import importlib
import inspect
from collections.abc import Callable
from typing import Any

from conformance.engine.scratch import scratch_folder
from conformance.suites.recognising import Recogniser, has, is_a, is_exactly
from conformance.suites.vectors.adapters.stores import Stores, awaited


def retriever_of(store: Any, run: str = "run") -> Callable[..., Any]:
    """The protocol has no search. Each integration keeps a retriever for its store in a package of the same name."""
    for kind in type(store).__mro__:
        root, found, rest = kind.__module__.partition(".document_stores.")
        if found and root in ("haystack", "haystack_integrations"):
            package = importlib.import_module(f"{root}.components.retrievers.{rest.partition('.')[0]}")
            for name in [*dir(package), *getattr(package, "__all__", ())]:
                if name.endswith("EmbeddingRetriever"):
                    retriever = getattr(package, name)(document_store=store)
                    if not hasattr(retriever, run):
                        raise NotImplementedError(f"{name} has no {run}")
                    return lambda **query: awaited(getattr(retriever, run)(**query))["documents"]
    if run != "run" or not inspect.ismethod(method := getattr(store, "embedding_retrieval", None)):
        raise NotImplementedError("it needs a method embedding_retrieval(query_embedding, filters, top_k)")
    return method


class HaystackStores(Stores):
    calls = {
        "write": ("write_documents_async",),
        "insert": ("write_documents with the policy FAIL", "write_documents with the policy NONE"),
        "get": ("filter_documents_async",),
        "delete": ("delete_documents_async",),
        "clear": ("delete_all_documents", "delete_all_documents_async"),
        "search": ("run_async of its retriever",),
        "select": ("filter_documents_async",),
        "delete_where": ("delete_by_filter_async",),
    }

    def offers(self, collection: str, method: str) -> bool:
        return super().offers(collection, "filter_documents_async" if method == "run_async" else method)

    def upsert(self, collection: str, records: list[Any]) -> None:
        self.write(collection, records, self.chosen.get("write", "").partition("policy ")[2].lower() or "overwrite")

    def add(self, collection: str, records: list[Any]) -> None:
        self.write(collection, records, "skip")

    def write(self, collection: str, records: list[Any], policy: str) -> None:
        from haystack import Document
        from haystack.document_stores.types import DuplicatePolicy

        documents = [
            Document(id=each["id"], content=each["text"], meta=each["metadata"], embedding=each["vector"])
            for each in records
        ]
        self.call(collection, "write", "write_documents", documents, policy=DuplicatePolicy(policy))

    def get(self, collection: str, ids: list[str]) -> list[Any]:
        wanted = set(ids)
        return [from_haystack(each) for each in self.call(collection, "get", "filter_documents") if each.id in wanted]

    def delete(self, collection: str, ids: list[str]) -> None:
        self.call(collection, "delete", "delete_documents", *[ids] * ("_all_" not in self.chosen.get("delete", "")))

    def search(self, collection: str, vector: list[float], k: int, where: Any) -> list[Any]:
        run = "run_async" if self.chosen.get("search") else "run"
        hits = retriever_of(self.at(collection), run)(query_embedding=vector, filters=where, top_k=k)
        return [from_haystack(each) | {"score": each.score} for each in hits]

    def select(self, collection: str, where: Any) -> list[Any]:
        return [from_haystack(each) for each in self.call(collection, "select", "filter_documents", where)]

    def count(self, collection: str) -> Any:
        return self.at(collection).count_documents()

    def close(self) -> None:
        for store in self.stores.values():
            stop_thread(store)
        super().close()


def stop_thread(store: Any) -> None:
    """Or its finalizer waits for that thread, at whatever point garbage collection runs."""
    if is_a("haystack", "InMemoryDocumentStore")(store) and hasattr(store, "shutdown"):
        store.shutdown()


class HaystackStoresThatDeleteByFilter(HaystackStores):
    def delete_where(self, collection: str, where: Any) -> None:
        self.call(collection, "delete_where", "delete_by_filter", where)


class SavedInMemory(HaystackStoresThatDeleteByFilter):
    def reopen(self) -> None:
        for name, store in self.stores.items():
            with scratch_folder() as folder:
                store.save_to_disk(f"{folder}/store.json")
                store.delete_all_documents()  # a store of the same index would share them
                self.stores[name] = store.load_from_disk(f"{folder}/store.json")
                stop_thread(store)

    def close(self) -> None:
        for store in self.stores.values():
            store.delete_all_documents()
        super().close()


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
