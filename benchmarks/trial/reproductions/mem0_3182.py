"""The wrapper should store a vector in LangChain's FAISS store."""

import faiss
from langchain_community.docstore import InMemoryDocstore
from langchain_community.vectorstores import FAISS
from langchain_core.embeddings import FakeEmbeddings
from mem0.vector_stores.langchain import Langchain

store = Langchain(FAISS(FakeEmbeddings(size=2), faiss.IndexFlatL2(2), InMemoryDocstore(), {}))
try:
    store.insert([[1, 0]], [{"data": "east"}], ["east"])
except TypeError as error:
    print(error)
    assert "text_embeddings" in str(error)
else:
    raise SystemExit("no fault")
