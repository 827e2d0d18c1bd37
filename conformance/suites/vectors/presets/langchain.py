"""LangChain's `InMemoryVectorStore`."""

from collections.abc import Callable

from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject

PACKAGES = ("langchain-core",)
VARIANTS = ("vectors",)
OLDEST = {"langchain-core": "1.9.6"}


def in_memory() -> Callable[..., object]:
    from langchain_core.vectorstores import InMemoryVectorStore

    return lambda embedding: InMemoryVectorStore(embedding)


def build(variant: str) -> Subject:
    return from_library("vectors", {"scratch": True}, in_memory)
