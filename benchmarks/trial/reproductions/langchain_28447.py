"""Incremental indexing keeps a removed chunk when the source's other chunks are unchanged."""

from langchain_core.documents import Document
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.indexing import InMemoryRecordManager, index
from langchain_core.vectorstores import InMemoryVectorStore

store = InMemoryVectorStore(DeterministicFakeEmbedding(size=4))
records = InMemoryRecordManager("trees")
for texts in (["elm", "oak"], ["elm"]):
    chunks = [Document(text, metadata={"source": "trees.txt"}) for text in texts]
    index(chunks, records, store, cleanup="incremental", source_id_key="source")
print("got:", sorted(row["text"] for row in store.store.values()))
print("expected: ['elm']")
