"""Haystack's `InMemoryDocumentStore`."""

from collections.abc import Callable, Mapping
from typing import Any

from conformance.engine.errors import UsageError
from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject
from conformance.suites.vectors.presets import chosen_metric

PACKAGES = ("haystack-ai",)
VARIANTS = ("vectors",)


def in_memory(similarity: str) -> Callable[..., object]:
    import logging

    from haystack.document_stores.in_memory import InMemoryDocumentStore

    logging.disable(logging.WARNING)
    options: dict[str, Any] = {"embedding_similarity_function": similarity}
    return lambda: InMemoryDocumentStore(**options)


def build(variant: str, *, overrides: Mapping[str, object]) -> Subject:
    if (metric := chosen_metric(overrides, "dot")) == "l2":
        raise UsageError("haystack:vectors has the metrics dot and cosine")
    similarity = "dot_product" if metric == "dot" else metric
    return from_library("vectors", {"scratch": True}, in_memory, similarity)
