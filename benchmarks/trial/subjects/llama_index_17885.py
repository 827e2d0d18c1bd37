"""LlamaIndex's Chroma wrapper with its default options, in a temporary folder."""

import tempfile

import chromadb
from llama_index.vector_stores.chroma import ChromaVectorStore


def make_store(collection):
    with tempfile.TemporaryDirectory() as folder:
        yield ChromaVectorStore(chromadb.PersistentClient(folder).create_collection(collection))
