"""Keyword search in Haystack's `InMemoryDocumentStore`."""

import logging
from collections.abc import Callable
from typing import Any

from conformance.engine.errors import UsageError, suggest
from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject

PACKAGES = ("haystack-ai",)
VARIANTS = ("bm25",)
OLDEST = {"haystack-ai": "2.28.0"}
_ALGORITHMS = ("BM25L", "BM25Okapi", "BM25Plus")


def in_memory(algorithm: Any) -> Callable[..., object]:
    from haystack.document_stores.in_memory import InMemoryDocumentStore

    logging.disable(logging.WARNING)
    return lambda: InMemoryDocumentStore(bm25_algorithm=algorithm)


def build(variant: str, *, algorithm: str = "BM25L") -> Subject:
    if algorithm not in _ALGORITHMS:
        raise UsageError(f'haystack:bm25 has no algorithm "{algorithm}"; {suggest(algorithm, _ALGORITHMS)}')
    return from_library("memory", {"scratch": True}, in_memory, algorithm)
