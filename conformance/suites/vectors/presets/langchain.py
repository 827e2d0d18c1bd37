"""LangChain's `InMemoryVectorStore`."""

from collections.abc import Callable

from conformance.engine.scratch import scratch_folder
from conformance.subjects.presets import from_factory
from conformance.subjects.subject import Subject
from conformance.suites.vectors.adapters.langchain import LangChainInMemory

PACKAGES = ("langchain-core",)
VARIANTS = ("vectors",)


class Store(LangChainInMemory):
    def reopen(self) -> None:
        for name, store in self.stores.items():
            with scratch_folder() as folder:
                store.dump(f"{folder}/store.json")
                self.stores[name] = store.load(f"{folder}/store.json", self.embedding)


def in_memory() -> Callable[[int], Store]:
    from langchain_core.vectorstores import InMemoryVectorStore

    return lambda dimension: Store(InMemoryVectorStore, dimension)


def build(variant: str) -> Subject:
    return from_factory("vectors", {"dialect": "equals", "scratch": True}, in_memory)
