"""Haystack's `InMemoryDocumentStore`."""

from collections.abc import Callable, Mapping
from typing import Any

from conformance.engine.errors import UsageError
from conformance.engine.scratch import scratch_folder
from conformance.subjects.presets import from_factory
from conformance.subjects.subject import Subject
from conformance.suites.vectors.adapters.haystack import HaystackStoresThatDeleteByFilter
from conformance.suites.vectors.presets import chosen_metric

PACKAGES = ("haystack-ai",)
VARIANTS = ("vectors",)


class Store(HaystackStoresThatDeleteByFilter):
    def reopen(self) -> None:
        for name, store in self.stores.items():
            with scratch_folder() as folder:
                store.save_to_disk(f"{folder}/store.json")
                store.delete_all_documents()  # a store of the same index would share them
                self.stores[name] = store.load_from_disk(f"{folder}/store.json")

    def close(self) -> None:
        for store in self.stores.values():
            store.delete_all_documents()


def in_memory(similarity: str) -> Callable[[int], Store]:
    import logging

    from haystack.document_stores.in_memory import InMemoryDocumentStore

    logging.disable(logging.WARNING)
    options: dict[str, Any] = {"embedding_similarity_function": similarity}
    return lambda dimension: Store(lambda: InMemoryDocumentStore(**options), dimension)


def build(variant: str, *, overrides: Mapping[str, object]) -> Subject:
    if (metric := chosen_metric(overrides, "dot")) == "l2":
        raise UsageError("haystack:vectors has the metrics dot and cosine")
    similarity = "dot_product" if metric == "dot" else metric
    return from_factory("vectors", {"metric": metric, "dialect": "haystack", "scratch": True}, in_memory, similarity)
