"""Keyword search in Haystack's `InMemoryDocumentStore`."""

import logging
from collections.abc import Callable
from typing import Any

from conformance.engine.options import Space
from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject

PACKAGES = ("haystack-ai",)
VARIANTS = ("bm25",)
OLDEST = {"haystack-ai": "2.6.1"}
_OPTIONS: Space = {"algorithm": ["BM25L", "BM25Okapi", "BM25Plus"], "parameters": [None, {"b": 0}, {"b": 1, "k1": 0.5}]}


def in_memory() -> Callable[..., object]:
    from haystack.document_stores.in_memory import InMemoryDocumentStore

    logging.disable(logging.WARNING)

    def make(algorithm: Any = "BM25L", parameters: Any = None) -> object:
        return InMemoryDocumentStore(bm25_algorithm=algorithm, bm25_parameters=parameters)

    return make


def build(variant: str) -> Subject:
    return from_library("memory", {"scratch": True}, in_memory, options=_OPTIONS)
