"""LangChain's `FAISS`, on a flat index."""

from collections.abc import Callable

from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject

PACKAGES = ("langchain-community", "faiss-cpu")
VARIANTS = ("langchain",)


def flat_index() -> Callable[..., object]:
    import faiss
    from langchain_community.docstore.in_memory import InMemoryDocstore
    from langchain_community.vectorstores import FAISS

    return lambda embedding, dimension: FAISS(embedding, faiss.IndexFlatL2(dimension), InMemoryDocstore(), {})


def build(variant: str) -> Subject:
    return from_library("vectors", {"scratch": True}, flat_index)
