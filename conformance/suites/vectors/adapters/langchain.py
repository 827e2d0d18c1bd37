"""A LangChain `VectorStore`."""

from collections import deque
from collections.abc import Callable
from typing import Any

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
