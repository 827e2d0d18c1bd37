"""Haystack's `InMemoryDocumentStore`."""

from collections.abc import Callable, Mapping
from typing import Any

from conformance.engine.errors import UsageError
from conformance.engine.options import Space
from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject
from conformance.suites.vectors.presets import metrics

PACKAGES = ("haystack-ai",)
VARIANTS = ("vectors",)
OLDEST = {"haystack-ai": "2.6.1"}


def in_memory(similarity: str) -> Callable[..., object]:
    import logging

    from haystack.document_stores.in_memory import InMemoryDocumentStore

    logging.disable(logging.WARNING)
    usual: dict[str, Any] = {"embedding_similarity_function": similarity}
    return lambda **options: InMemoryDocumentStore(**usual | options)


def build(variant: str, *, overrides: Mapping[str, object]) -> Subject:
    tried = ["dot_product" if each == "dot" else each for each in metrics(overrides, "dot") if each != "l2"]
    if not tried:
        raise UsageError("haystack:vectors has the metrics dot and cosine")
    options: Space = {"embedding_similarity_function": tried, "return_embedding": [True, False]}
    return from_library("vectors", {"scratch": True}, in_memory, tried[0], options=options)
