"""The stores of LangChain whose own calls and capabilities the kit knows."""

import inspect
import re
from collections.abc import Callable
from typing import Any

from conformance.contracts.vectors import COLUMNS
from conformance.engine.errors import UsageError
from conformance.engine.scratch import scratch_folder
from conformance.suites.recognising import Recogniser, is_a, is_exactly
from conformance.suites.vectors.adapters.langchain import LangChainStores, and_calls, with_twins
from conformance.suites.vectors.adapters.stores import columns, implements

_UPDATE = ("update_documents",)


class OnChroma(LangChainStores):
    calls = and_calls(insert=("_collection of Chroma's own client",), overwrite=_UPDATE, rewrite=_UPDATE)


class LangChainInMemory(LangChainStores):
    """Its filter is a function, so only equality is asked: the rest would test this adapter."""

    # The interface says that this deletes all. On a server, that might reach beyond the kit's collection.
    calls = and_calls(clear=("delete without ids",))

    def __init__(self, make: Callable[..., Any], dimension: int) -> None:
        super().__init__(make, dimension)
        self.to_filter = lambda where: lambda document: where.items() <= document.metadata.items()


class DumpedInMemory(LangChainInMemory):
    def reopen(self) -> None:
        for name, store in self.stores.items():
            with scratch_folder() as folder:
                store.dump(f"{folder}/store.json")
                self.stores[name] = store.load(f"{folder}/store.json", self.embedding)


class Faiss(LangChainStores):
    calls = and_calls(write=("add_embeddings",), search=with_twins("similarity_search_with_score_by_vector"))

    def add(self, collection: str, records: list[Any]) -> None:
        self.upsert(collection, records)

    def write_embeddings(self, collection: str, records: list[Any], call: str) -> None:
        store, (ids, metadata) = self.at(collection), columns(records, "id", "metadata")
        pairs = [(each["text"], each["vector"]) for each in records]
        if call.startswith("merge_from"):
            store.merge_from(store.from_embeddings(pairs, self.embedding, metadata, ids, **settings_of(store)))
        else:
            store.add_embeddings(pairs, metadata, ids)

    def all_relevance(self, k: int, where: Any) -> dict[str, Any]:
        if where:
            raise NotImplementedError("fetch_k would also change how far its filter looks")
        return super().all_relevance(k, where)


class EarlyFaiss(Faiss):
    """From before documents had ids, which only its docstore knows."""

    calls = {
        "write": ("add_texts", "add_texts with a failing embedder"),
        "search": with_twins("similarity_search", "similarity_search_by_vector"),
    }

    def upsert(self, collection: str, records: list[Any]) -> None:
        if "texts" in self.chosen.get("write", ""):
            super().upsert(collection, records)
        else:
            self.write_embeddings(collection, records, self.chosen.get("write", ""))

    def get(self, collection: str, ids: list[str]) -> list[Any]:
        held = self.at(collection).docstore._dict
        return [
            {"id": name, "text": held[name].page_content, "metadata": held[name].metadata}
            for name in ids
            if name in held
        ]

    def record(self, collection: str, document: Any) -> dict[str, Any]:
        name = next(name for name, each in self.at(collection).docstore._dict.items() if each is document)
        return {"id": name, "text": document.page_content, "metadata": document.metadata}


class SavedFaiss(Faiss):
    calls = Faiss.calls | {"insert": ("merge_from another store",)}

    def offers(self, collection: str, method: str) -> bool:
        """`from_embeddings` makes a flat index, and only indexes of one kind can be merged."""
        flat = type(self.at(collection).index).__name__ in ("IndexFlatL2", "IndexFlatIP")
        alike = flat and (self.at(collection).index.metric_type == 0) == _asks_inner_product(self.at(collection))
        return super().offers(collection, method) and (method != "merge_from" or alike)

    def reopen(self) -> None:
        for name, store in self.stores.items():
            with scratch_folder() as folder:
                store.save_local(folder)
                self.stores[name] = store.load_local(
                    folder, self.embedding, allow_dangerous_deserialization=True, **settings_of(store)
                )


def settings_of(faiss: Any) -> dict[str, Any]:
    """Neither its index nor its files hold these."""
    return {"normalize_L2": faiss._normalize_L2, "distance_strategy": faiss.distance_strategy}


def _asks_inner_product(faiss: Any) -> bool:
    return bool(faiss.distance_strategy == "MAX_INNER_PRODUCT")


class OnPostgres(LangChainStores):
    calls = and_calls(write=with_twins("add_embeddings"), search=with_twins("similarity_search_with_score_by_vector"))

    def __init__(self, make: Callable[..., Any], dimension: int) -> None:
        super().__init__(make, dimension)
        if hasattr(make, "reopen"):  # only what started the server can restart it
            self.reopen = make.reopen


class PGVectorStores(OnPostgres):
    def delete_where(self, collection: str, where: Any) -> None:
        self.call(collection, "delete_where", "delete", filter=self.to_filter(where))


class PGVectors(OnPostgres):
    def delete(self, collection: str, ids: list[str]) -> None:
        self.call(collection, "delete", "delete", ids, collection_only=True)

    def library_calls(self, collection: str, job: str) -> list[str]:
        """A store that was made for synchronous calls has no others."""
        calls = super().library_calls(collection, job)
        return [each for each in calls if not re.match(r"a(?!dd|s_)|.* ainvoke", each)]


def _is_early(store: Any) -> bool:
    return not implements(store, "get_by_ids", "VectorStore")


def _any_store(store: Any) -> dict[str, object]:
    if not hasattr(store, "get_by_ids"):
        raise UsageError("the store has no get_by_ids; the kit needs langchain-core 0.2.11 or later")
    return {}


def _faiss(store: Any) -> dict[str, object]:
    inner_product = store.index.metric_type == 0
    return {
        "metric": "cosine" if store._normalize_L2 else "dot" if inner_product else "l2",
        "score": "similarity" if inner_product else "distance",
        "search": "exact" if type(store.index).__name__.startswith("IndexFlat") else "approximate",
        "dialect": "equals" if _is_early(store) else "faiss",
        "upsert": "none",
        # It documents that a filter looks only at this many of the nearest records.
        "fetch_k": 20,
    }


def _postgres(store: Any) -> dict[str, object]:
    strategy = getattr(store._distance_strategy, "value", store._distance_strategy)
    return {"metric": "dot" if strategy == "inner" else strategy, "score": "distance", "dialect": "mongo"}


def _table(store: Any) -> dict[str, object]:
    inner = store._PGVectorStore__vs
    metric = {"EUCLIDEAN": "l2", "INNER_PRODUCT": "dot"}.get(inner.distance_strategy.name, "cosine")
    typed = "typed" if set(inner.metadata_columns) == COLUMNS.keys() else "free"
    score = "similarity" if metric == "dot" else "distance"
    # Its column of ids is UUID unless another is asked for.
    return {"metric": metric, "score": score, "dialect": "mongo", "ids": "uuid", "columns": typed}


def _deletes_by_filter(store: Any) -> bool:
    return is_a("langchain_postgres", "PGVectorStore")(store) and "filter" in inspect.signature(store.delete).parameters


RECOGNISERS = (
    Recogniser(is_exactly("langchain_core", "InMemoryVectorStore"), DumpedInMemory, lambda _: {"dialect": "equals"}),
    Recogniser(is_a("langchain_core", "InMemoryVectorStore"), LangChainInMemory, lambda _: {"dialect": "equals"}),
    Recogniser(lambda store: is_a("langchain", "FAISS")(store) and _is_early(store), EarlyFaiss, _faiss),
    Recogniser(is_exactly("langchain", "FAISS"), SavedFaiss, _faiss),
    Recogniser(is_a("langchain", "FAISS"), Faiss, _faiss),
    Recogniser(is_a("langchain_postgres", "PGVector"), PGVectors, _postgres),
    Recogniser(_deletes_by_filter, PGVectorStores, _table),
    Recogniser(is_a("langchain_postgres", "PGVectorStore"), OnPostgres, _table),
    Recogniser(is_a("langchain_chroma", "Chroma"), OnChroma, _any_store),
    Recogniser(is_a("langchain_core", "VectorStore"), LangChainStores, _any_store),
)
