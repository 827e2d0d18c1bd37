"""LangGraph's stores, with a vector index over a hashing embedder. A scope's `/` parts its namespace."""

import inspect
from typing import Any

from conformance.contracts.values import Unavailable
from conformance.suites.memory.adapters import embedding_of
from conformance.suites.recognising import Recogniser, is_a


def index_for(query_prefix: str) -> dict[str, Any]:
    """With a prefix, a query finds its text only if it is embedded as a query, as with models such as E5."""
    from langchain_core.embeddings import Embeddings

    class TwoSided(Embeddings):  # type: ignore[misc, unused-ignore]
        def embed_documents(self, texts: list[str]) -> list[list[float]]:
            return [embedding_of(text) for text in texts]

        def embed_query(self, text: str) -> list[float]:
            return embedding_of(text.removeprefix(query_prefix))

    # The SQLite store documents "fields", but reads "text_fields".
    return {"dims": 32, "embed": TwoSided(), "fields": ["text"], "text_fields": ["text"]}


def record(item: Any) -> dict[str, Any]:
    return {"id": item.key, "text": item.value["text"], "metadata": item.value}


class Store:
    def __init__(self, make: Any) -> None:
        self.query_prefix = getattr(make, "query_prefix", "")
        self.embeds = "index" in inspect.signature(make).parameters
        self.store = make(index=index_for(self.query_prefix)) if self.embeds else make()

    def put(self, scope: str, key: str, text: str, options: Any) -> str:
        value = {**options.get("metadata", {}), "text": text}
        self.store.put(tuple(scope.split("/")), key, value, index=options.get("index"))
        return key

    def get(self, scope: str, key: str) -> Any:
        item = self.store.get(tuple(scope.split("/")), key)
        return item and record(item)

    def update(self, scope: str, key: str, text: str, options: Any) -> None:
        if self.get(scope, key):
            self.put(scope, key, text, options)

    def list_scopes(self) -> Any:
        return ["/".join(namespace) for namespace in self.store.list_namespaces(limit=10_000)]

    def list(self, scope: str) -> Any:
        items = self.store.search(tuple(scope.split("/")), limit=10_000)
        return [record(item) for item in items]

    def search(self, scope: str, query: str) -> Any:
        if not self.embeds:
            raise Unavailable("the kit supplies the embeddings: give the function a parameter index, for the store")
        if not getattr(self.store, "index_config", True):
            raise Unavailable("the store has no index; SQLite's needs a Python whose sqlite3 can load extensions")
        items = self.store.search(tuple(scope.split("/")), query=self.query_prefix + query)
        return [record(item) for item in items if (item.score or 0) > 0.99]

    def delete(self, scope: str, key: str) -> None:
        self.store.delete(tuple(scope.split("/")), key)

    def clear(self, scope: str) -> None:  # the store has no such call
        for item in self.list(scope):
            self.delete(scope, item["id"])


# A search is by namespace prefix, so a parent sees its children.
RECOGNISERS = (Recogniser(is_a("langgraph", "BaseStore"), Store, lambda _: {"scope": "hierarchical"}),)
