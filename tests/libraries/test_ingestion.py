import json
import subprocess
import sys

import pytest

from conformance.engine import codec
from conformance.engine.errors import UsageError
from conformance.subjects import LoadedSubject
from conformance.suites.ingestion import SUITE
from conformance.suites.ingestion.case import Document, Reopen, Sync, Syncs

pytestmark = pytest.mark.conversations

# A whole run starts the library several times, so the other variants play their cases in this process.
WHOLE = ("llama-index:upserts-and-delete", "langchain:index-incremental")
OTHERS = ("llama-index:upserts", "llama-index:duplicates-only", "llama-index:nodes", "llama-index:refresh")
OTHERS += ("langchain:index-full", "langchain:index-scoped-full", "langchain:index-none")
FACTORIES = """
    from llama_index.core import Document, MockEmbedding
    from llama_index.core.ingestion import IngestionPipeline
    from llama_index.core.node_parser import SentenceSplitter
    from llama_index.core.storage.docstore import SimpleDocumentStore
    from llama_index.core.vector_stores import SimpleVectorStore

    class Paid(MockEmbedding):
        def _get_text_embedding(self, text):
            raise AssertionError("the user's model was called")

    def given(embed_model):
        steps = [SentenceSplitter(chunk_size=64, chunk_overlap=16, tokenizer=str.split), embed_model]
        stores = {"docstore": SimpleDocumentStore(), "vector_store": SimpleVectorStore()}
        return IngestionPipeline(transformations=steps, **stores)

    def own():
        return given(Paid(embed_dim=3))

    def in_use():
        pipeline = own()
        pipeline.docstore.add_documents([Document(text="the user's own")])
        return pipeline

    def yielding(embed_model):
        yield given(embed_model)

    def storeless():
        return IngestionPipeline(transformations=[Paid(embed_dim=3)])
"""


def baseline(root, subject):
    return root / "baselines/libraries" / f"{subject.replace(':', '-')}.json"


def faults(tester, case):
    judgement = tester.judge(case, 60)
    assert judgement.outcome == "judged", judgement
    return {failure.fault for failure in judgement.failures}


@pytest.mark.parametrize("subject", WHOLE)
def test_a_run_keeps_to_its_baseline(offline, root, subject):
    ran = offline.quick("--subject", subject, "--strict", "--baseline", baseline(root, subject))
    assert ran.status == 0 and "ingestion.recovers" in ran.having("FAIL"), ran.out


@pytest.mark.parametrize("subject", OTHERS)
def test_each_other_variant_has_its_known_faults_and_no_other_in_the_fixed_cases(root, subject):
    tester = LoadedSubject(subject, {}).tester("ingestion")
    entries = json.loads(baseline(root, subject).read_text("utf-8"))["known"]
    known = {(each["check"], each["kind"]): codec.decode(each["input"], Syncs, "case") for each in entries}
    assert all(fault in faults(tester, case) for fault, case in known.items())
    assert all(faults(tester, case) <= known.keys() for case in SUITE.fixed(tester.caps, None).values())


@pytest.mark.parametrize("subject", ["llama-index:upserts", "llama-index:refresh", "langchain:index-full"])
def test_each_option_works_with_both_calls(subject):
    tester = LoadedSubject(subject, {}).tester("ingestion")
    old, new = Document("a", "otter\n\nmaple"), Document("a", "otter\n\nheron")
    steps = Sync((old,), 3), Reopen(), Sync((new,), twin=True), Sync((new,))
    for name, values in tester.space.items():
        assert all(not faults(tester, Syncs(steps, {name: value})) for value in values[1:])


@pytest.mark.parametrize("name", ["given", "own"])
def test_a_factory_of_a_pipeline_needs_no_glue(kit, name):
    tester = LoadedSubject(f"py:{kit.write('mine.py', FACTORIES)}:{name}", {}).tester("ingestion")
    cases = SUITE.fixed(tester.caps, None)
    assert tester.caps.mode == "upsert"
    assert not faults(tester, cases["long-document"]) and not faults(tester, cases["reopen"])
    assert faults(tester, cases["failure-and-undo"]) == {("ingestion.recovers", "undo")}


@pytest.mark.parametrize(
    ("name", "cause"), [("storeless", "needs a vector_store"), ("in_use", "not empty"), ("yielding", "not yield")]
)
def test_a_pipeline_that_cannot_be_tested_safely_is_refused(kit, name, cause):
    with pytest.raises(UsageError, match=cause):
        LoadedSubject(f"py:{kit.write('mine.py', FACTORIES)}:{name}", {})


@pytest.mark.parametrize(("subject", "right"), [("langchain:index-full", True), ("llama-index:upserts", False)])
def test_a_script_states_the_rule_without_the_kit(offline, subject, right):
    loaded = LoadedSubject(subject, {})
    caps = loaded.tester("ingestion").caps
    rule = SUITE.script(SUITE.fixed(caps, None)["failure-and-undo"], "ingestion.recovers", caps)
    script = f"{loaded.identity.sources['ingestion']}\n{rule}"
    assert "conformance" not in script
    line = [sys.executable, offline.write("script.py", script)]
    done = subprocess.run(line, capture_output=True, text=True, env=offline.env)
    assert (done.returncode == 0) if right else ("AssertionError: the index holds" in done.stderr), done.stderr
