import socket
import sqlite3
import subprocess
import sys

import pytest

from conformance.contracts.values import Unavailable
from conformance.subjects import resolve
from conformance.subjects.python import adapt

libraries, agents = pytest.mark.libraries, pytest.mark.agents

# Each preset, with the checks that its pinned release is known to fail.
FAULTS = {
    "langgraph:memory": {"search-current", "own-copies", "scope-list"},
    "langgraph:sqlite": {"search-current", "search-finds", "filter-values"},
    "mem0": {"wildcard"},
    "haystack:bm25": {"read-isolation", "write-isolation", "own-copies"},
    "adk": set(),
    "crewai": {"read-isolation", "write-isolation", "filters"},
}
MARKS = dict.fromkeys(("adk", "crewai"), agents)


@pytest.mark.parametrize("subject", [pytest.param(each, marks=MARKS.get(each, libraries)) for each in FAULTS])
def test_each_store_keeps_to_its_baseline(offline, root, subject):
    baseline = root / "baselines/libraries" / f"{subject.replace(':', '-')}.json"
    ran = offline.quick("--subject", subject, "--strict", "--baseline", baseline)
    no_vectors = subject.endswith("sqlite") and not hasattr(sqlite3.Connection, "enable_load_extension")
    searches = {f"memory.search-{rule}" for rule in ("current", "finds", "order")}
    assert ran.having("UNPROVEN") == (searches if no_vectors else set())
    assert ran.having("FAIL") == {f"memory.{name}" for name in FAULTS[subject]} - ran.having("UNPROVEN")
    assert ran.status == (3 if no_vectors else 0), ran.out


@libraries
def test_a_script_repeats_the_librarys_calls_without_the_kit(offline):
    ran = offline.quick("--subject", "langgraph", "-k", "search-current")
    snippet = ran.check("memory.search-current")["findings"][0]["snippet"]
    assert "conformance" not in snippet
    path = offline.write("snippet.py", snippet)
    done = subprocess.run([sys.executable, path], capture_output=True, text=True, env=offline.env)
    assert done.returncode == 1 and "memory.search-current" in done.stderr and "NameError" not in done.stderr


@libraries
def test_a_two_sided_embedding_finds_only_what_is_asked_as_a_query():
    store = resolve("langgraph,embedding=two-sided", {}).parts["memory"].open_memory()
    store.put("a", "key", "tide", {})
    assert [item["text"] for item in store.search("a", "tide")] == ["tide"]
    embedder = store.target.embeddings
    embedder.embed_query = lambda text: embedder.embed_documents([text])[0]
    assert store.search("a", "tide") == []


@libraries
@pytest.mark.nightly
def test_mem0_leaves_alone_the_packages_with_which_it_would_download_models(offline):
    for name in ("spacy", "fastembed"):
        offline.write(f".git/guard/{name}.py", f"open({str(offline.path / 'imported')!r}, 'w')")
    assert offline("snapshot", "--update", "--subject", "mem0").report["suites"][0]["fixed"]
    assert not (offline.path / "imported").exists()


@libraries
def test_the_guard_sees_a_connection_whose_failure_is_hidden(kit, refused):
    with socket.create_server(("127.0.0.2", 0)) as listener:
        connect = f"__import__('socket').socket().connect({listener.getsockname()})"
        misdeed = f"with __import__('contextlib').suppress(OSError): {connect}"
        kit("snapshot", "--update", *kit.chunker(misdeed))
    assert set(refused.read_text().split()) == {"127.0.0.2"}


@libraries
def test_a_users_store_gets_the_adapter_and_the_capabilities_of_its_class():
    from haystack.document_stores.in_memory import InMemoryDocumentStore
    from langgraph.store.memory import InMemoryStore

    mine = adapt(lambda index: InMemoryStore(index=index), "mine")
    assert mine.capabilities | {"scratch": True} == resolve("langgraph", {}).capabilities
    store = mine.parts["memory"].open_memory()
    store.put("a", "key", "tide", {})
    assert [item["id"] for item in store.search("a", "tide")] == ["key"]
    with pytest.raises(Unavailable, match="parameter index"):
        adapt(lambda: InMemoryStore(), "mine").parts["memory"].open_memory().search("a", "tide")
    for named, suite in (((), "vectors"), (("memory",), "memory")):
        assert list(adapt(lambda: InMemoryDocumentStore(), "mine", named).parts) == [suite]
