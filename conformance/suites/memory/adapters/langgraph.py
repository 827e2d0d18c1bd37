"""LangGraph's stores, with a vector index over a hashing embedder. A scope's `/` parts its namespace."""

import inspect
from typing import Any

from conformance.contracts.values import Unavailable
from conformance.suites.memory.adapters import Adapter, embedder_is_down, embedding_of
from conformance.suites.recognising import Recogniser, is_a


def new_embedder() -> Any:
    from langchain_core.embeddings import Embeddings

    class Hashing(Embeddings):  # type: ignore[misc, unused-ignore]
        # With a prefix, a query finds its text only if it is embedded as a query, as with models such as E5.
        query_prefix = ""
        failing = False

        def embed_documents(self, texts: list[str]) -> list[list[float]]:
            return embedder_is_down() if self.failing else [embedding_of(text) for text in texts]

        def embed_query(self, text: str) -> list[float]:
            return embedding_of(text.removeprefix(self.query_prefix))

    return Hashing()


def namespace(scope: str) -> tuple[str, ...]:
    return tuple(scope.split("/"))


def record(item: Any) -> dict[str, Any]:
    return {"id": item.key, "text": item.value["text"], "metadata": item.value}


class Store(Adapter):
    twinned = ("put", "update", "get", "list", "list_page", "list_where", "search", "search_where", "delete")

    def __init__(self, make: Any) -> None:
        self.embedder = new_embedder() if "index" in inspect.signature(make).parameters else None
        # The SQLite store documents "fields", but reads "text_fields" (langchain-ai/langgraph#8808).
        index = {"dims": 32, "embed": self.embedder, "fields": ["text"], "text_fields": ["text"]}
        self.target = make(index=index) if self.embedder else make()
        if self.embedder and getattr(self.target, "index_config", True):
            self.fail_embedder = lambda failing: setattr(self.embedder, "failing", failing)

    def put(self, scope: str, key: str, text: str, options: Any) -> str:
        value = {**options.get("metadata", {}), "text": text}
        self.call("put", namespace(scope), key, value, index=options.get("index"))
        return key

    update = put

    def get(self, scope: str, key: str) -> Any:
        item = self.call("get", namespace(scope), key)
        return item and record(item)

    def list_scopes(self) -> Any:
        return ["/".join(each) for each in self.call("list_namespaces", limit=10_000)]

    def list(self, scope: str) -> Any:
        return self.list_page(scope, 10_000, 0)

    def list_page(self, scope: str, limit: int, offset: int) -> Any:
        return [record(item) for item in self.call("search", namespace(scope), limit=limit, offset=offset)]

    def list_where(self, scope: str, where: Any) -> Any:
        return [record(item) for item in self.call("search", namespace(scope), filter=where, limit=10_000)]

    def search(self, scope: str, query: str) -> Any:
        return self.search_where(scope, query, None)

    def search_where(self, scope: str, query: str, where: Any) -> Any:
        if not self.embedder:
            raise Unavailable("the kit supplies the embeddings: give the function a parameter index, for the store")
        if not getattr(self.target, "index_config", True):
            raise Unavailable("the store has no index; SQLite's needs a Python whose sqlite3 can load extensions")
        items = self.call("search", namespace(scope), query=self.embedder.query_prefix + query, filter=where)
        return [record(item) for item in items if (item.score or 0) > 0.99]

    def delete(self, scope: str, key: str) -> None:
        self.call("delete", namespace(scope), key)

    def clear(self, scope: str) -> None:  # the store has no such call
        for item in self.list(scope):
            self.delete(scope, item["id"])


# A search is by namespace prefix, so a parent sees its children. A filter is of any "key-value pairs".
_DOCUMENTED = {"scope": "hierarchical", "filter_values": "any"}
RECOGNISERS = (Recogniser(is_a("langgraph", "BaseStore"), Store, lambda _: _DOCUMENTED),)
