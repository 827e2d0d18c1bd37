"""LlamaIndex's `SimpleVectorStore`."""

from collections.abc import Callable

from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject

PACKAGES = ("llama-index-core",)
VARIANTS = ("vectors",)
OLDEST = {"llama-index-core": "0.14.26"}


def simple() -> Callable[..., object]:
    from llama_index.core.vector_stores import SimpleVectorStore

    return lambda: SimpleVectorStore()


def build(variant: str) -> Subject:
    return from_library("vectors", {"scratch": True}, simple)
