"""InMemoryVectorStore.delete with no ids keeps everything, though the base class says it deletes all."""

from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.vectorstores import InMemoryVectorStore

store = InMemoryVectorStore(DeterministicFakeEmbedding(size=4))
store.add_texts(["oak", "elm"], ids=["t1", "t2"])
store.delete(ids=None)
print("got:", [d.id for d in store.get_by_ids(["t1", "t2"])])
print("expected: []")
