"""LangChain's Chroma wrapper with its default options, in a temporary folder."""

import tempfile

from langchain_chroma import Chroma


def make_store(embedding, collection):
    with tempfile.TemporaryDirectory() as folder:
        yield Chroma(collection, embedding, persist_directory=folder)
