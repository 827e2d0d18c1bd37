import json
import subprocess
import sys
from contextlib import closing

import pytest

from conformance.engine.errors import UsageError
from conformance.runner.baseline import read_baseline
from conformance.subjects import LoadedSubject
from conformance.suites.vectors.case import Filter, History, Item, Reopen, Search, Upsert, Where

pytestmark = pytest.mark.stores

FAULTS = {
    "chroma:embedded": ("filters", "exact-floats", "read-back"),
    "pgvector": ("filters", "isolation"),
    "faiss": ("enough-hits", "filtered-search", "no-crash", "overwrites", "own-copies", "scores", "top-k"),
    "lancedb": ("logic",),
    "qdrant": ("filters",),
    "mem0:faiss": ("filtered-search", "filters", "own-copies"),
    "haystack:vectors": ("own-copies",),
    "langchain:vectors": ("deletes", "no-crash", "own-copies"),
    "llama-index:vectors": ("best-first", "filters", "no-crash", "top-k"),
}
MINE = """
    def langchain(embedding):
        from langchain_core.vectorstores import InMemoryVectorStore
        return InMemoryVectorStore(embedding)

    def faiss(embedding, dimension):
        import faiss
        from langchain_community.docstore.in_memory import InMemoryDocstore
        from langchain_community.vectorstores import FAISS
        return FAISS(embedding, faiss.IndexFlatL2(dimension), InMemoryDocstore(), {})

    def haystack():
        from haystack.document_stores.in_memory import InMemoryDocumentStore
        return InMemoryDocumentStore()

    def llama_index():
        from llama_index.core.vector_stores import SimpleVectorStore
        return SimpleVectorStore()

    def worst_first(embedding):
        from langchain_core.vectorstores import InMemoryVectorStore
        class Mine(InMemoryVectorStore):
            def similarity_search_with_score(self, *args, **options):
                return super().similarity_search_with_score(*args, **options)[::-1]
        return Mine(embedding)

    def async_search_drops_the_filter(embedding):
        from langchain_core.vectorstores import InMemoryVectorStore
        class Mine(InMemoryVectorStore):
            async def asimilarity_search(self, query, k=4, **options):
                return self.similarity_search(query, k)
        return Mine(embedding)

    def deletes_before_it_embeds(embedding):
        from langchain_core.vectorstores import InMemoryVectorStore
        class Mine(InMemoryVectorStore):
            def add_documents(self, documents, ids=None, **options):
                self.delete(ids)
                return super().add_documents(documents, ids, **options)
        return Mine(embedding)

    def deletes_no_document():
        from llama_index.core.vector_stores import SimpleVectorStore
        class Mine(SimpleVectorStore):
            def delete(self, ref_doc_id, **options):
                pass
        return Mine()

    def selects_nothing():
        from llama_index.core.vector_stores import SimpleVectorStore
        class Mine(SimpleVectorStore):
            stores_text: bool = True
            nodes: dict = {}
            def add(self, nodes, **options):
                self.nodes |= {node.node_id: node.model_copy(deep=True) for node in nodes}
                return super().add(nodes)
            def get_nodes(self, node_ids=None, filters=None):
                return [self.nodes[id] for id in node_ids or [] if id in self.data.embedding_dict]
        return Mine()

    def in_use():
        from haystack import Document
        store = haystack()
        store.write_documents([Document(content="mine", embedding=[1.0, 2.0])])
        return store

    def shared():
        from haystack.document_stores.in_memory import InMemoryDocumentStore
        return InMemoryDocumentStore(index="one")

    def unknown(embedding):
        from langchain_core.vectorstores import VectorStore
        methods = {"similarity_search": lambda *_, **__: [], "from_texts": None, "add_documents": lambda *_, **__: []}
        methods |= dict.fromkeys(("get_by_ids", "delete", "similarity_search_with_score"), lambda *_, **__: [])
        return type("Unknown", (VectorStore,), methods)()

    def cosine_faiss(embedding, dimension):
        store = faiss(embedding, dimension)
        store._normalize_L2 = True
        return store

    def chroma():
        import chromadb
        return chromadb.EphemeralClient(chromadb.Settings(anonymized_telemetry=False))

    def qdrant():
        from qdrant_client import QdrantClient
        return QdrantClient(":memory:")

    def lance(dimension):
        import tempfile, lancedb
        with tempfile.TemporaryDirectory() as folder:
            yield lancedb.connect(folder)

    def qdrant_in_use():
        (client := qdrant()).create_collection("mine", {})
        return client

    def nothing(embedding):
        return []
"""
TWO = Upsert((Item("a", (1, 0), {"n": 1}), Item("b", (0, 1), {"n": 2})))


def mine(kit, name, **declared):
    return LoadedSubject(f"py:{kit.write('mine.py', MINE)}:{name}", declared)


def baseline_of(root, subject):
    return root / "baselines/libraries" / f"{subject.removesuffix(':embedded').replace(':', '-')}.json"


def faults(tester, *steps):
    judgement = tester.judge(History(steps), 60)
    assert judgement.outcome != "refused" and not judgement.kit_fault
    return {failure.fault for failure in judgement.failures}


@pytest.mark.parametrize("subject", FAULTS)
def test_each_store_keeps_to_its_baseline(offline, root, subject):
    ran = offline.quick("--subject", subject, "--strict", "--baseline", baseline_of(root, subject), "--timeout", "60s")
    assert ran.status == 0, ran.out
    # Stated apart from the baseline, so that an entry cannot be added or dropped just to get a pass.
    assert ran.having("FAIL") == {f"vectors.{name}" for name in FAULTS[subject]}


def test_pgvectorstore_shows_its_known_faults_and_passes_its_other_calls(root):
    with closing(LoadedSubject("pgvector:store", {})) as subject:
        tester = subject.tester("vectors")
        for entry, case in read_baseline(baseline_of(root, "pgvector:store")):
            assert tester.judge(case, 60).failure(entry.fault)
        assert not faults(tester, *tester.suite.fixed(tester.caps, None)["every-call"].steps)


@pytest.mark.parametrize(
    ("subject", "fault", "call", "wrong_reply"),
    [
        ("chroma:embedded", "filters", ".get(where=", "[{'id': 'a', 'text': 'text 0 0', 'metadata': {'n': 98}}]"),
        ("pgvector", "isolation", "add_documents", "[{'id': 'a', 'text': 'text 1 0'"),
        ("faiss", "own-copies", "add_documents", "{'tenant': 'a', 'extras': ['changed']}"),
    ],
)
def test_a_known_faults_script_makes_the_librarys_own_calls_and_shows_it(kit, root, subject, fault, call, wrong_reply):
    known = json.loads(baseline_of(root, subject).read_text("utf-8"))["known"]
    check = f"vectors.{fault}"
    steps = next(entry["input"] for entry in known if entry["check"] == check)
    case = {"schemaVersion": 1, "suite": "vectors", "check": check, "input": steps}
    ran = kit("shrink", kit.write("case.json", json.dumps(case)), "--subject", subject)
    snippet = ran.check(check)["findings"][0]["snippet"]
    assert call in snippet and "import conformance" not in snippet and "from conformance" not in snippet
    done = subprocess.run([sys.executable, kit.write("snippet.py", snippet)], capture_output=True, text=True)
    # Every recording names its check and ends with status 1, so only the library's reply proves anything.
    assert wrong_reply in done.stdout + done.stderr, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("name", "declared"),
    [
        ("langchain", {}),
        ("haystack", {}),
        ("llama_index", {}),
        ("faiss", {}),
        ("chroma", {}),
        ("qdrant", {}),
        ("lance", {}),
    ],
)
def test_a_function_that_makes_a_store_needs_no_glue(kit, name, declared):
    tester = mine(kit, name, **declared).tester("vectors")
    case = History((TWO, Search((1, 0), 2, Where("eq", "n", 2))))
    assert faults(tester, *case.steps) == set()
    assert list(tester.suite.run(tester.subject, case, tester.caps).answers.values())[-1] == "[b]"


@pytest.mark.parametrize(
    ("name", "check", "call"),
    [
        ("async_search_drops_the_filter", "vectors.filters", "asimilarity_search"),
        ("deletes_before_it_embeds", "vectors.harmless-refusal", "add_documents with a failing embedder"),
        ("deletes_no_document", "vectors.deletes", "delete by ref_doc_id"),
    ],
)
def test_a_fault_in_another_call_of_a_subclass_is_found_and_the_call_is_named(kit, name, check, call):
    tester = mine(kit, name).tester("vectors")
    [failure] = tester.judge(tester.suite.fixed(tester.caps, None)["every-call"], 60).failures
    assert failure.check == check and failure.message.startswith(f"through {call}: ")


def test_a_store_of_llama_index_that_gives_nodes_is_asked_for_them_by_a_filter(kit):
    tester = mine(kit, "selects_nothing").tester("vectors")
    assert faults(tester, TWO) == set()
    assert {check for check, _ in faults(tester, TWO, Filter(Where("eq", "n", 2)))} == {"vectors.filters"}


def test_a_fault_in_such_a_store_is_found(kit):
    kit.write("mine.py", MINE)
    ran = kit.quick("--subject", "py:mine.py:worst_first", "-k", "vectors.best-first")
    assert ran.having("FAIL") == {"vectors.best-first"}, ran.out


@pytest.mark.parametrize(
    ("name", "error"),
    [
        ("in_use", "not empty"),
        ("qdrant_in_use", "not empty"),
        ("shared", "share their records"),
        ("nothing", "returned a list"),
        ("unknown", "--cap dialect="),
    ],
)
def test_a_store_that_cannot_be_tested_says_why(kit, name, error):
    with pytest.raises(UsageError, match=error):
        mine(kit, name).tester("vectors")


def test_faiss_is_the_same_subject_as_a_preset_and_from_a_users_function(kit):
    preset, own = LoadedSubject("faiss", {}), mine(kit, "faiss")
    assert own.identity.capabilities | {"scratch": True} == preset.identity.capabilities
    assert faults(own.tester("vectors"), TWO, TWO) == faults(preset.tester("vectors"), TWO, TWO) == set()


def test_a_stores_metric_is_read_from_it_and_outlasts_a_reopen(kit):
    tester = mine(kit, "cosine_faiss").tester("vectors")
    far = Upsert((Item("far", (9, 0)), Item("near", (1, 1))))
    assert tester.caps.metric == "cosine"
    assert faults(tester, TWO, Reopen(), far, Search((1, 0), 4)) == set()
