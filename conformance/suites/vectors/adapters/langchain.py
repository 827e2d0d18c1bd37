"""A LangChain `VectorStore`."""

from collections import deque
from collections.abc import Callable
from typing import Any

from conformance.engine.scratch import scratch_folder
from conformance.suites.recognising import Recogniser, is_a, is_exactly
from conformance.suites.vectors.adapters.stores import Stores


def given_embeddings(dimension: int) -> Any:
    from langchain_core.embeddings import Embeddings

    class GivenEmbeddings(Embeddings):  # type: ignore[misc, unused-ignore]
        """Gives each text the vector that it was told. Records with the same text take theirs in turn."""

        def __init__(self) -> None:
            self.vectors: dict[str, deque[list[float]]] = {}

        def embed_query(self, text: str) -> list[float]:
            # A store may embed a text of its own to learn the dimension.
            vectors = self.vectors.get(text) or deque([[1.0] * dimension])
            vectors.rotate(-1)
            return vectors[-1]

        def embed_documents(self, texts: list[str]) -> list[list[float]]:
            return [self.embed_query(text) for text in texts]

    return GivenEmbeddings()


class LangChainStores(Stores):
    def __init__(self, make: Callable[..., Any], dimension: int) -> None:
        super().__init__(make, dimension)
        self.embedding = self.given["embedding"] = self.given["embeddings"] = given_embeddings(dimension)
        self.to_filter = getattr(make, "to_filter", lambda where: where)

    def upsert(self, collection: str, records: list[Any]) -> None:
        self.add_documents(collection, records)

    def add_documents(self, collection: str, records: list[Any]) -> None:
        from langchain_core.documents import Document

        vectors: dict[str, deque[list[float]]] = {}
        for record in records:
            vectors.setdefault(record["text"], deque()).append(record["vector"])
        self.embedding.vectors.update(vectors)
        documents = [Document(each["text"], id=each["id"], metadata=each["metadata"]) for each in records]
        self.at(collection).add_documents(documents, ids=[each["id"] for each in records])

    def get(self, collection: str, ids: list[str]) -> list[Any]:
        return [from_langchain(each) for each in self.at(collection).get_by_ids(ids)]

    def delete(self, collection: str, ids: list[str]) -> None:
        self.at(collection).delete(ids)

    def search(self, collection: str, vector: list[float], k: int, where: Any) -> list[Any]:
        self.embedding.vectors[query := f"near {vector}"] = deque([vector])
        options = {"filter": self.to_filter(where)} if where else {}
        hits = self.at(collection).similarity_search_with_score(query, k=k, **options)
        return [from_langchain(each) | {"score": float(score)} for each, score in hits]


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
    def upsert(self, collection: str, records: list[Any]) -> None:  # it has none
        latest = {each["id"]: each for each in records}
        if taken := [each["id"] for each in self.get(collection, list(latest))]:
            self.delete(collection, taken)
        self.add(collection, list(latest.values()))

    def add(self, collection: str, records: list[Any]) -> None:
        self.add_documents(collection, records)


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
        self.at(collection).delete(ids, collection_only=True)


def _faiss(store: Any) -> dict[str, object]:
    inner_product = store.index.metric_type == 0
    return {
        "metric": "cosine" if store._normalize_L2 else "dot" if inner_product else "l2",
        "score": "similarity" if inner_product else "distance",
        "search": "exact" if type(store.index).__name__.startswith("IndexFlat") else "approximate",
        "dialect": "faiss",
        # It documents that a filter looks only at this many of the nearest records.
        "fetch_k": 20,
    }


def _postgres(store: Any) -> dict[str, object]:
    strategy = getattr(store._distance_strategy, "value", store._distance_strategy)
    return {"metric": "dot" if strategy == "inner" else strategy, "score": "distance", "dialect": "mongo"}


RECOGNISERS = (
    Recogniser(is_exactly("langchain_core", "InMemoryVectorStore"), DumpedInMemory, lambda _: {"dialect": "equals"}),
    Recogniser(is_a("langchain_core", "InMemoryVectorStore"), LangChainInMemory, lambda _: {"dialect": "equals"}),
    Recogniser(is_exactly("langchain", "FAISS"), SavedFaiss, _faiss),
    Recogniser(is_a("langchain", "FAISS"), Faiss, _faiss),
    Recogniser(is_a("langchain_postgres", "PGVector"), Postgres, _postgres),
    Recogniser(is_a("langchain_core", "VectorStore"), LangChainStores),
)
