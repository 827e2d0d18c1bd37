"""Keyword search in Haystack's `InMemoryDocumentStore`. All scopes share one store, and a filter parts them."""

import json
from typing import Any

from conformance.suites.recognising import Recogniser, is_a


def owned_by(scope: str) -> dict[str, str]:
    return {"field": "meta.scope", "operator": "==", "value": scope}


def record(document: Any) -> dict[str, Any]:
    return {"id": json.loads(document.id)[1], "text": document.content, "score": document.score}


class Store:
    def __init__(self, make: Any) -> None:
        self.store = make()

    def put(self, scope: str, key: str, text: str, options: Any) -> str:
        from haystack import Document
        from haystack.document_stores.types import DuplicatePolicy

        document = Document(id=json.dumps([scope, key]), content=text, meta={"scope": scope})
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


RECOGNISERS = (Recogniser(is_a("haystack", "InMemoryDocumentStore"), Store),)
