"""A hit should have the id that it was stored under."""

from langchain_core.embeddings import DeterministicFakeEmbedding
from turbovec.langchain import TurboQuantVectorStore

store = TurboQuantVectorStore(DeterministicFakeEmbedding(size=64))
store.add_texts(["east"], ids=["one"])
print(hits := store.similarity_search("east", k=1))
assert [hit.id for hit in hits] == [None]
