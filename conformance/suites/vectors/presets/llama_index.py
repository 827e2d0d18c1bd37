"""LlamaIndex's `SimpleVectorStore`."""

from collections.abc import Callable

from conformance.engine.scratch import scratch_folder
from conformance.subjects.presets import from_factory
from conformance.subjects.subject import Subject
from conformance.suites.vectors.adapters.llama_index import LlamaIndexStores

PACKAGES = ("llama-index-core",)
VARIANTS = ("vectors",)


class Store(LlamaIndexStores):
    def reopen(self) -> None:
        for name, store in self.stores.items():
            with scratch_folder() as folder:
                store.persist(f"{folder}/store.json")
                self.stores[name] = store.from_persist_path(f"{folder}/store.json")


def simple() -> Callable[[int], Store]:
    from llama_index.core.vector_stores import SimpleVectorStore

    return lambda dimension: Store(lambda: SimpleVectorStore(), dimension)


def build(variant: str) -> Subject:
    return from_factory("vectors", {"scratch": True}, simple)
