"""Chroma.update_document raises for a document that has no metadata."""

from langchain_chroma import Chroma
from langchain_core.documents import Document
from langchain_core.embeddings import DeterministicFakeEmbedding

store = Chroma("trees", DeterministicFakeEmbedding(size=4))
store.add_texts(["oak"], ids=["t1"])
try:
    store.update_document("t1", Document("elm"))
    print("got:", store.get_by_ids(["t1"])[0].page_content)
except ValueError as error:
    print("got:", repr(error))
print("expected: elm")
