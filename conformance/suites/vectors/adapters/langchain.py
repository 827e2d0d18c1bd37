"""A LangChain `VectorStore`."""

import re
from collections import deque
from collections.abc import Callable
from typing import Any

from conformance.engine.errors import UsageError
from conformance.engine.scratch import scratch_folder
from conformance.suites.recognising import Recogniser, is_a, is_exactly
from conformance.suites.vectors.adapters.stores import Stores, awaited


def given_embeddings(dimension: int) -> Any:
    from langchain_core.embeddings import Embeddings

    class GivenEmbeddings(Embeddings):  # type: ignore[misc, unused-ignore]
        """Gives each text the vector that it was told. Records with the same text take theirs in turn."""

        def __init__(self) -> None:
            self.vectors: dict[str, deque[list[float]]] = {}
            self.fails_on: str | None = None

        def embed_query(self, text: str) -> list[float]:
            if text == self.fails_on:
                raise RuntimeError("the embedder fails on purpose")
            # A store may embed a text of its own to learn the dimension.
            vectors = self.vectors.get(text) or deque([[1.0] * dimension])
            vectors.rotate(-1)
            return vectors[-1]

        def embed_documents(self, texts: list[str]) -> list[list[float]]:
            return [self.embed_query(text) for text in texts]

    return GivenEmbeddings()


def with_twins(*names: str) -> tuple[str, ...]:
    return (*names, *(f"a{name}" for name in names))


class LangChainStores(Stores):
    calls = {
        "write": (*with_twins("add_texts"), "aadd_documents", "add_documents with a failing embedder"),
        "get": ("aget_by_ids",),
        "delete": ("adelete",),
        "search": (
            *with_twins("similarity_search", "similarity_search_by_vector", "max_marginal_relevance_search"),
            *with_twins("similarity_search_with_relevance_scores"),
            *("asimilarity_search_with_score", "as_retriever invoke", "as_retriever ainvoke"),
        ),
    }

    def __init__(self, make: Callable[..., Any], dimension: int) -> None:
        super().__init__(make, dimension)
        self.embedding = self.given["embedding"] = self.given["embeddings"] = given_embeddings(dimension)
        self.to_filter = getattr(make, "to_filter", lambda where: where)

    def upsert(self, collection: str, records: list[Any]) -> None:
        from langchain_core.documents import Document

        vectors: dict[str, deque[list[float]]] = {}
        for record in records:
            vectors.setdefault(record["text"], deque()).append(record["vector"])
        self.embedding.vectors.update(vectors)
        ids, texts, metadata = ([each[key] for each in records] for key in ("id", "text", "metadata"))
        call = self.chosen.get("write", "")
        self.embedding.fails_on = texts[-1] if texts and "failing" in call else None
        try:
            if "documents" in call or not call:
                documents = [Document(each["text"], id=each["id"], metadata=each["metadata"]) for each in records]
                self.call(collection, "write", "add_documents", documents, ids=ids)
            else:
                self.call(collection, "write", call, texts, metadatas=metadata, ids=ids)
        finally:
            self.embedding.fails_on = None

    def get(self, collection: str, ids: list[str]) -> list[Any]:
        return [from_langchain(each) for each in self.call(collection, "get", "get_by_ids", ids)]

    def delete(self, collection: str, ids: list[str]) -> None:
        self.call(collection, "delete", "delete", ids)

    def search(self, collection: str, vector: list[float], k: int, where: Any) -> list[Any]:
        self.embedding.vectors[query := f"near {vector}"] = deque([vector])
        options = {"k": k, **({"filter": self.to_filter(where)} if where else {})}
        call = self.chosen.get("search") or "similarity_search_with_score"
        if "marginal" in call:
            if k > 20:
                raise NotImplementedError("its time grows with the cube of k")
            options |= self.all_relevance(k, where)
        if "retriever" in call:
            hits = awaited(getattr(self.at(collection).as_retriever(search_kwargs=options), call.split()[1])(query))
        else:
            hits = self.call(collection, "search", call, vector if "by_vector" in call else query, **options)
        if "score" in call:
            return [self.record(collection, each) | {"score": float(score)} for each, score in hits]
        return [self.record(collection, each) for each in hits]

    def all_relevance(self, k: int, where: Any) -> dict[str, Any]:
        """With no weight on diversity and no spare candidates, MMR picks the k nearest."""
        return {"fetch_k": k, "lambda_mult": 1.0}

    def record(self, collection: str, document: Any) -> dict[str, Any]:
        return from_langchain(document)


def from_langchain(document: Any) -> dict[str, Any]:
    return {"id": document.id, "text": document.page_content, "metadata": document.metadata}


class LangChainInMemory(LangChainStores):
    """Its filter is a function, so only equality is asked: the rest would test this adapter."""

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
    def add(self, collection: str, records: list[Any]) -> None:
        self.upsert(collection, records)

    def all_relevance(self, k: int, where: Any) -> dict[str, Any]:
        if where:
            raise NotImplementedError("fetch_k would also change how far its filter looks")
        return super().all_relevance(k, where)


class EarlyFaiss(Faiss):
    """From before documents had ids, which only its docstore knows."""

    calls = {"search": ("similarity_search", "similarity_search_by_vector")}

    def upsert(self, collection: str, records: list[Any]) -> None:
        pairs = [(each["text"], each["vector"]) for each in records]
        self.at(collection).add_embeddings(
            pairs, [each["metadata"] for each in records], [each["id"] for each in records]
        )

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
    def reopen(self) -> None:
        for name, store in self.stores.items():
            # Its files do not hold these.
            options = {"normalize_L2": store._normalize_L2, "distance_strategy": store.distance_strategy}
            with scratch_folder() as folder:
                store.save_local(folder)
                self.stores[name] = store.load_local(
                    folder, self.embedding, allow_dangerous_deserialization=True, **options
                )


class Postgres(LangChainStores):
    def __init__(self, make: Callable[..., Any], dimension: int) -> None:
        super().__init__(make, dimension)
        if hasattr(make, "reopen"):  # only what started the server can restart it
            self.reopen = make.reopen

    def delete(self, collection: str, ids: list[str]) -> None:
        self.call(collection, "delete", "delete", ids, collection_only=True)

    def library_calls(self, collection: str, method: str) -> list[str]:
        """A store that was made for synchronous calls has no others."""
        calls = super().library_calls(collection, method)
        return [each for each in calls if not re.match(r"a(?!dd|s_)|.* ainvoke", each)]


def _is_early(store: Any) -> bool:
    return not any("get_by_ids" in vars(kind) for kind in type(store).__mro__ if kind.__name__ != "VectorStore")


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


RECOGNISERS = (
    Recogniser(is_exactly("langchain_core", "InMemoryVectorStore"), DumpedInMemory, lambda _: {"dialect": "equals"}),
    Recogniser(is_a("langchain_core", "InMemoryVectorStore"), LangChainInMemory, lambda _: {"dialect": "equals"}),
    Recogniser(lambda store: is_a("langchain", "FAISS")(store) and _is_early(store), EarlyFaiss, _faiss),
    Recogniser(is_exactly("langchain", "FAISS"), SavedFaiss, _faiss),
    Recogniser(is_a("langchain", "FAISS"), Faiss, _faiss),
    Recogniser(is_a("langchain_postgres", "PGVector"), Postgres, _postgres),
    Recogniser(is_a("langchain_core", "VectorStore"), LangChainStores, _any_store),
)
