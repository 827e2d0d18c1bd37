"""Keyword search in Haystack's `InMemoryDocumentStore`. All scopes share one store, and a filter parts them."""

import json
import logging
from collections.abc import Callable
from typing import Any

from conformance.engine.errors import UsageError, suggest
from conformance.subjects.presets import from_factory
from conformance.subjects.subject import Subject

PACKAGES = ("haystack-ai",)
VARIANTS = ("bm25",)
_ALGORITHMS = ("BM25L", "BM25Okapi", "BM25Plus")


def owned_by(scope: str) -> dict[str, str]:
    # In quotes, since a filter takes two spellings of a date for equal.
    return {"field": "meta.scope", "operator": "==", "value": json.dumps(scope)}


def record(document: Any) -> dict[str, Any]:
    return {"id": json.loads(document.id)[1], "text": document.content, "score": document.score}


class Store:
    def __init__(self, store: Any) -> None:
        self.store = store

    def put(self, scope: str, key: str, text: str, options: Any) -> str:
        from haystack import Document
        from haystack.document_stores.types import DuplicatePolicy

        document = Document(id=json.dumps([scope, key]), content=text, meta={"scope": json.dumps(scope)})
        self.store.write_documents([document], policy=DuplicatePolicy.OVERWRITE)
        return key

    def list(self, scope: str) -> Any:
        return [record(each) for each in self.store.filter_documents(owned_by(scope))]

    def get(self, scope: str, key: str) -> Any:
        return next((item for item in self.list(scope) if item["id"] == key), None)

    def update(self, scope: str, key: str, text: str, options: Any) -> None:
        if self.get(scope, key):
            self.put(scope, key, text, options)

    def search(self, scope: str, query: str) -> Any:
        return [record(each) for each in self.store.bm25_retrieval(query, owned_by(scope), 10_000, scale_score=True)]

    def delete(self, scope: str, key: str) -> None:
        self.store.delete_documents([json.dumps([scope, key])])

    def clear(self, scope: str) -> None:
        self.store.delete_by_filter(owned_by(scope))


def in_memory(algorithm: Any) -> Callable[[], Store]:
    from haystack.document_stores.in_memory import InMemoryDocumentStore

    logging.disable(logging.WARNING)
    return lambda: Store(InMemoryDocumentStore(bm25_algorithm=algorithm))


def build(variant: str, *, algorithm: str = "BM25L") -> Subject:
    if algorithm not in _ALGORITHMS:
        raise UsageError(f'haystack:bm25 has no algorithm "{algorithm}"; {suggest(algorithm, _ALGORITHMS)}')
    return from_factory("memory", {"scratch": True}, in_memory, algorithm)
