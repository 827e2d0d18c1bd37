"""The peers' own tests, on each vector mutant and on a sound store with the same capabilities. See peers.py."""

import uuid
from dataclasses import replace

import pytest
from haystack import Document as HaystackDocument
from haystack.document_stores.errors import DuplicateDocumentError
from haystack.document_stores.types import DuplicatePolicy
from haystack.testing import document_store as haystack_tests
from langchain_core.documents import Document
from langchain_core.vectorstores import VectorStore
from langchain_tests import integration_tests as langchain_tests

from conformance.mutants import all_mutants
from conformance.reference.vectors import Store
from conformance.subjects import LoadedSubject

MUTANTS = [name for name in all_mutants() if name.startswith("vectors-")]
OPERATORS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge", "in": "in", "not in": "nin"}


@pytest.fixture(params=[*MUTANTS, *(f"sound-{name}" for name in MUTANTS)])
def opener(request):
    tester = LoadedSubject(f"mutant:{request.param.removeprefix('sound-')}", {}).tester("vectors")
    sound = request.param.startswith("sound-")
    return (lambda dimension: Store(dimension, tester.caps)) if sound else tester.subject.open_vectors


class AsLangChain(VectorStore):
    def __init__(self, store, embedding):
        self.store, self.embedding = store, embedding

    def add_documents(self, documents, ids=None):
        ids = ids or [each.id or str(uuid.uuid4()) for each in documents]
        vectors = self.embedding.embed_documents([each.page_content for each in documents])
        rows = zip(ids, vectors, documents, strict=True)
        self.store.upsert(
            "docs", [{"id": i, "vector": v, "text": d.page_content, "metadata": d.metadata} for i, v, d in rows]
        )
        return ids

    def delete(self, ids):
        self.store.delete("docs", ids)

    def get_by_ids(self, ids):
        return self.documents(self.store.get("docs", ids))

    def similarity_search(self, query, k=4):
        return self.documents(self.store.search("docs", self.embedding.embed_query(query), k, None))

    def documents(self, records):
        return [Document(each["text"], id=each["id"], metadata=each["metadata"]) for each in records]

    @classmethod
    def from_texts(cls, *args, **options):
        raise NotImplementedError


class AsHaystack:
    """Its tests have documents without a vector or with a zero one, so the vectors are kept aside."""

    def __init__(self, store):
        self.store, self.vectors = store, {}

    def write_documents(self, documents, policy=DuplicatePolicy.NONE):
        if not isinstance(documents, list) or not all(isinstance(each, HaystackDocument) for each in documents):
            raise ValueError("give a list of documents")
        if policy == DuplicatePolicy.SKIP:
            documents = [each for each in documents if not self.store.get("docs", [each.id])]
        self.vectors |= {each.id: each.embedding for each in documents}
        records = [
            {"id": each.id, "vector": [1.0, 0.0], "text": each.content, "metadata": each.meta} for each in documents
        ]
        try:
            (self.store.add if policy == DuplicatePolicy.FAIL else self.store.upsert)("docs", records)
        except ValueError as error:
            raise DuplicateDocumentError from error
        return len(records)

    def filter_documents(self, filters=None):
        found = self.store.select("docs", translated(filters) if filters else None)
        documents = [HaystackDocument(id=each["id"], content=each["text"], meta=each["metadata"]) for each in found]
        return [replace(each, embedding=self.vectors[each.id]) for each in documents]

    def delete_documents(self, document_ids):
        self.store.delete("docs", document_ids)

    def count_documents(self):
        return self.store.count("docs")

    def delete_all_documents(self):
        self.delete_documents([each.id for each in self.filter_documents()])

    def delete_by_filter(self, filters):
        before = self.count_documents()
        self.store.delete_where("docs", translated(filters))
        return before - self.count_documents()


def translated(filters):
    if "conditions" in filters:
        parts = [translated(each) for each in filters["conditions"]]
        if filters["operator"] == "NOT":
            return {"op": "not", "args": [{"op": "and", "args": parts}]}
        return {"op": filters["operator"].lower(), "args": parts}
    key = filters["field"].removeprefix("meta.")
    return {"op": OPERATORS[filters["operator"]], "key": key, "value": filters["value"]}


class TestLangChain(langchain_tests.VectorStoreIntegrationTests):
    @pytest.fixture
    def vectorstore(self, opener):
        embedding = self.get_embeddings()
        return AsLangChain(opener(embedding.size), embedding)


class TestHaystack(haystack_tests.DocumentStoreBaseTests, haystack_tests.DeleteByFilterTest):
    @pytest.fixture
    def document_store(self, opener):
        return AsHaystack(opener(2))

    def assert_documents_are_equal(self, received, expected):
        assert sorted(received, key=lambda each: each.id) == sorted(expected, key=lambda each: each.id)

    def test_write_documents(self, document_store):  # the suite leaves this one to each store
        documents = [HaystackDocument(id="1", content="a")]
        assert document_store.write_documents(documents) == 1
        self.assert_documents_are_equal(document_store.filter_documents(), documents)
