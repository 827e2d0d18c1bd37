"""Keyword search in Haystack's `InMemoryDocumentStore`. All scopes share one store, and a filter parts them."""

import json
from typing import Any

from conformance.suites.memory.adapters import Adapter
from conformance.suites.recognising import Recogniser, is_a


def equals(field: str, value: Any) -> dict[str, Any]:
    return {"field": field, "operator": "==", "value": value}


def record(document: Any) -> dict[str, Any]:
    item = {"id": json.loads(document.id)[1], "text": document.content, "score": document.score}
    return item | {"metadata": document.meta.get("given")}


class Store(Adapter):
    twin_name = "{}_async"
    twinned = ("put", "update", "get", "list", "list_where", "search", "search_where", "delete")

    def __init__(self, make: Any) -> None:
        self.target, self.owner = make(), "scope"
        if hasattr(self.target, "delete_by_filter"):
            self.delete_where = self.delete_by_filter

    def act_as_other_client(self, other: bool) -> None:
        self.owner = "tenant" if other else "scope"

    def filter(self, scope: str, where: Any) -> dict[str, Any]:
        own = equals(f"meta.{self.owner}", scope)
        more = [equals(f"meta.given.{key}", value) for key, value in where.items()]
        return {"operator": "AND", "conditions": [own, *more]} if more else own

    def put(self, scope: str, key: str, text: str, options: Any) -> str:
        from haystack import Document
        from haystack.document_stores.types import DuplicatePolicy

        meta = {self.owner: scope, "given": options.get("metadata", {})}
        document = Document(id=json.dumps([scope, key]), content=text, meta=meta)
        self.call("write_documents", [document], policy=DuplicatePolicy.OVERWRITE)
        return key

    update = put

    def get(self, scope: str, key: str) -> Any:
        return next(map(record, self.call("filter_documents", equals("id", json.dumps([scope, key])))), None)

    def list(self, scope: str) -> Any:
        return self.list_where(scope, {})

    def list_where(self, scope: str, where: Any) -> Any:
        return [record(each) for each in self.call("filter_documents", self.filter(scope, where))]

    def search(self, scope: str, query: str) -> Any:
        return self.search_where(scope, query, {})

    def search_where(self, scope: str, query: str, where: Any) -> Any:
        hits = self.call("bm25_retrieval", query, self.filter(scope, where), 10_000, scale_score=True)
        return [record(each) for each in hits]

    def delete(self, scope: str, key: str) -> None:
        self.call("delete_documents", [json.dumps([scope, key])])

    def delete_by_filter(self, scope: str, where: Any) -> None:
        self.call("delete_by_filter", self.filter(scope, where))

    def clear(self, scope: str) -> None:
        if hasattr(self, "delete_where"):
            self.delete_where(scope, {})
        else:  # early releases delete only by id
            self.call("delete_documents", [each.id for each in self.call("filter_documents", self.filter(scope, {}))])


RECOGNISERS = (Recogniser(is_a("haystack", "InMemoryDocumentStore"), Store),)
