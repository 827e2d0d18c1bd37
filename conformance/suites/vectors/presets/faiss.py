"""LangChain's `FAISS`, on a flat index."""

from collections.abc import Callable
from typing import Any

from conformance.engine.options import Space
from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject

PACKAGES = ("langchain-community", "faiss-cpu")
VARIANTS = ("langchain",)
OLDEST = {"langchain-community": "0.0.17"}
OPTIONS: Space = {"distance_strategy": ["EUCLIDEAN_DISTANCE", "MAX_INNER_PRODUCT"], "normalize_L2": [False, True]}


def flat_index() -> Callable[..., object]:
    import faiss
    from langchain_community.docstore.in_memory import InMemoryDocstore
    from langchain_community.vectorstores import FAISS

    def make(embedding: Any, dimension: int, **options: Any) -> object:
        inner_product = options.get("distance_strategy") == "MAX_INNER_PRODUCT"
        index = (faiss.IndexFlatIP if inner_product else faiss.IndexFlatL2)(dimension)
        return FAISS(embedding, index, InMemoryDocstore(), {}, **options)

    return make


def build(variant: str) -> Subject:
    return from_library("vectors", {"scratch": True}, flat_index, options=OPTIONS)
