"""A query should be embedded with `embed_query`, which differs for models such as E5."""

from langchain_core.embeddings import Embeddings
from langgraph.store.sqlite import SqliteStore


class TwoSided(Embeddings):
    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [[9.0, 1.0] if text == "tea" else [1.0, 9.0] for text in texts]

    def embed_query(self, text: str) -> list[float]:
        return [9.0, 1.0]


with SqliteStore.from_conn_string(":memory:", index={"dims": 2, "embed": TwoSided(), "fields": ["text"]}) as store:
    store.setup()
    for thing in ("tea", "rope"):
        store.put(("things",), thing, {"text": thing})
    print(keys := [hit.key for hit in store.search(("things",), query="a drink")])
assert keys == ["rope", "tea"]
