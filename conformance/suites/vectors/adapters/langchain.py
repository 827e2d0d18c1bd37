"""A LangChain `VectorStore`."""

from collections.abc import Callable
from typing import Any

from conformance.suites.vectors.adapters.stores import GivenVectors, Stores, awaited, columns


def given_embeddings(dimension: int) -> Any:
    from langchain_core.embeddings import Embeddings

    return type("GivenEmbeddings", (GivenVectors, Embeddings), {})(dimension)


def with_twins(*names: str) -> tuple[str, ...]:
    return (*names, *(f"a{name}" for name in names))


class LangChainStores(Stores):
    calls = {
        "write": (
            *(*with_twins("add_texts"), "aadd_documents", *with_twins("add_documents with a failing embedder")),
            *("add_texts with a failing embedder", "add_documents by their own ids"),
        ),
        "get": ("aget_by_ids",),
        "delete": ("adelete",),
        "search": (
            *with_twins("similarity_search", "similarity_search_by_vector", "max_marginal_relevance_search"),
            *with_twins("similarity_search_with_relevance_scores"),
            *("asimilarity_search_with_score", "as_retriever invoke", "as_retriever ainvoke"),
            "max_marginal_relevance_search_by_vector",
        ),
    }

    def __init__(self, make: Callable[..., Any], dimension: int) -> None:
        super().__init__(make, dimension)
        self.embedding = self.given["embedding"] = self.given["embeddings"] = given_embeddings(dimension)
        self.to_filter = getattr(make, "to_filter", lambda where: where)

    def upsert(self, collection: str, records: list[Any]) -> None:
        from langchain_core.documents import Document

        ids, texts, metadata = columns(records, "id", "text", "metadata")
        call = self.chosen.get("write") or "add_documents"
        with self.embedding.writing(records, call):
            if "texts" in call:
                self.call(collection, "write", call, texts, metadatas=metadata, ids=ids)
            elif "documents" in call:
                documents = [Document(each["text"], id=each["id"], metadata=each["metadata"]) for each in records]
                if call.startswith("update"):
                    self.call(collection, "write", call, ids, documents)
                else:
                    self.call(collection, "write", call, documents, **({} if "own ids" in call else {"ids": ids}))
            else:
                self.write_embeddings(collection, records, call)

    def write_embeddings(self, collection: str, records: list[Any], call: str) -> None:
        ids, texts, vectors, metadata = columns(records, "id", "text", "vector", "metadata")
        if call.startswith("_collection"):
            self.at(collection)._collection.add(ids=ids, embeddings=vectors, metadatas=metadata, documents=texts)
        else:
            self.call(collection, "write", call, texts, vectors, metadatas=metadata, ids=ids)

    def get(self, collection: str, ids: list[str]) -> list[Any]:
        return [from_langchain(each) for each in self.call(collection, "get", "get_by_ids", ids)]

    def delete(self, collection: str, ids: list[str]) -> None:
        self.call(collection, "delete", "delete", None if "without ids" in self.chosen.get("delete", "") else ids)

    def search(self, collection: str, vector: list[float], k: int, where: Any) -> list[Any]:
        query = self.embedding.text_of(vector)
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


def and_calls(**more: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
    """Beside those of the interface, calls whose signature is one store's own."""
    return LangChainStores.calls | {job: (*LangChainStores.calls.get(job, ()), *names) for job, names in more.items()}
