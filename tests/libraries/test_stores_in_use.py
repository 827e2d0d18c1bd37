"""A `make_store` that returns a store with the user's records in it."""

import sys

import pytest

from conformance.engine.errors import UsageError
from conformance.subjects import LoadedSubject
from conformance.suites.vectors.case import History, Item, Upsert

pytestmark = pytest.mark.stores

MINE = """
    from langchain_core.documents import Document
    from langchain_core.vectorstores import InMemoryVectorStore, VectorStore

    ROWS = {name: {"id": name, "vector": [1.0] * 384, "text": f"private {name}", "metadata": {}} for name in "abcdef"}
    KEPT = repr(ROWS)

    class Opaque(VectorStore):
        "Only its search says what it holds. That raises while it is empty, and on another dimension."
        from_texts = None

        def __init__(self, inner):
            self.inner, self.add_documents = inner, inner.add_documents
            self.delete, self.get_by_ids = inner.delete, inner.get_by_ids

        def similarity_search(self, query, k):
            return [each for each, _ in self.similarity_search_with_score(query, k)]

        def similarity_search_with_score(self, query, k):
            try:
                return self.inner.similarity_search_with_score(query, k) or [][0]
            except Exception:
                raise ValueError(f"cannot search {self.inner.store}")

    class Counted(Opaque):
        def count(self):
            return len(self.inner.store)

    class Forgiving(InMemoryVectorStore):
        def similarity_search_with_score(self, *args, **options):
            return []

    def langchain(embedding, kind=InMemoryVectorStore):
        store = kind(embedding)
        store.store = ROWS
        return store

    def forgiving(embedding):
        return langchain(embedding, Forgiving)

    def opaque(embedding):
        return Opaque(langchain(embedding))

    def cleaning(embedding):
        try:
            yield opaque(embedding)
        finally:
            ROWS.clear()

    CALLS = []

    def later(embedding):
        CALLS.append(1)
        return langchain(embedding) if len(CALLS) > 3 else InMemoryVectorStore(embedding)

    def llama_index():
        from llama_index.core.vector_stores import SimpleVectorStore
        store = SimpleVectorStore()
        store.data.embedding_dict = ROWS
        return store

    def haystack():
        from haystack import Document
        from haystack.document_stores.in_memory import InMemoryDocumentStore
        store = InMemoryDocumentStore()
        store.write_documents([Document(content="private, and without an embedding")])
        return store

    def empty_opaque(embedding):
        return Opaque(InMemoryVectorStore(embedding))

    def empty_counted(embedding):
        return Counted(InMemoryVectorStore(embedding))

    SHARED = {}

    def ignores_collection(embedding, collection):
        store = InMemoryVectorStore(embedding)
        store.store = SHARED
        return store
"""
OVERWRITE = History((Upsert((Item("a", (1, 0)), Item("b", (0, 1)))), Upsert((Item("c"),), collection="notes")))


@pytest.fixture
def judged(kit):
    def judge(name, **declared):
        subject = LoadedSubject(f"py:{kit.write('in_use.py', MINE)}:{name}", {"operators": "none", **declared})
        return subject.tester("vectors").judge(OVERWRITE, 60)

    yield judge
    sys.modules.pop("in_use", None)


@pytest.mark.parametrize(
    ("name", "scratch", "why"),
    [
        *((name, True, "is not empty") for name in ("langchain", "forgiving", "later", "llama_index", "haystack")),
        ("langchain", False, "is not empty"),
        ("opaque", False, "cannot tell.*--cap scratch=true"),
        ("cleaning", False, "cannot tell"),
        ("empty_opaque", False, "cannot tell"),
    ],
)
def test_a_store_that_is_not_known_to_be_empty_is_left_as_it_was(judged, name, scratch, why):
    with pytest.raises(UsageError, match=why) as refusal:
        judged(name, scratch=scratch)
    assert "private" not in str(refusal.value) and "a new, empty store" in str(refusal.value)
    assert repr(sys.modules["in_use"].ROWS) == sys.modules["in_use"].KEPT


@pytest.mark.parametrize(("name", "scratch"), [("empty_counted", False), ("empty_opaque", True)])
def test_an_empty_store_whose_search_raises_runs_if_it_counts_or_is_declared(judged, name, scratch):
    assert judged(name, scratch=scratch).outcome == "judged"


def test_the_kits_own_records_in_another_collection_are_a_finding(judged):
    assert [each.check for each in judged("ignores_collection", scratch=True).failures] == ["vectors.isolation"]


def test_a_refusal_in_the_middle_of_a_run_is_status_2(kit):
    ran = kit.quick("--subject", f"py:{kit.write('in_use.py', MINE)}:later", "--cap", "scratch=true")
    assert ran.status == 2 and "is not empty" in ran.err and "private" not in ran.out + ran.err, ran.out + ran.err
