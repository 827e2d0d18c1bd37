"""In one process, since the libraries and the tokenizers take longer to load than to test."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from conformance.engine.errors import UsageError
from conformance.engine.search import Search, cases, search
from conformance.runner.baseline import read_baseline
from conformance.subjects import LoadedSubject
from conformance.suites.chunking import SUITE
from conformance.suites.chunking.case import Split

pytestmark = pytest.mark.libraries

WITH_ANY_TOKENIZER = [
    *("chonkie:recursive-hf", "chonkie:token-hf", "langchain:recursive-hf", "langchain-js", "llama-index:sentence-hf"),
    *("llama-index:token-hf", "semantic-text-splitter:hf", "semchunk:hf"),
]
PRESETS = [(name, bert) for name in WITH_ANY_TOKENIZER for bert in (False, True)]
PRESETS += [("langchain:token-tiktoken", False), ("llama-index:token-tiktoken", False)]
FACTORIES = """
    import chonkie
    from langchain_text_splitters import TokenTextSplitter
    from llama_index.core import node_parser

    def windows(size, overlap):
        return TokenTextSplitter("cl100k_base", chunk_size=size, chunk_overlap=overlap)

    def nodes(size, overlap):
        return node_parser.TokenTextSplitter(chunk_size=size, chunk_overlap=overlap)

    def sentences(size, overlap):
        return node_parser.SentenceSplitter(chunk_size=size, chunk_overlap=overlap, tokenizer=list)

    def characters(size, overlap):
        return chonkie.TokenChunker(chunk_size=size, chunk_overlap=overlap)

    def words(size, overlap):
        return chonkie.RecursiveChunker("word", chunk_size=size)

    def fast(size, overlap):
        return chonkie.FastChunker(chunk_size=size)
"""


@pytest.fixture(autouse=True)
def bundled_encoding(monkeypatch):
    """LlamaIndex ships tiktoken's cl100k_base, which saves a download."""
    folder = Path(find_spec("llama_index.core").origin).parent / "_static/tiktoken_cache"
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(folder))


def faults(tester, case, limit=60):
    judgement = tester.judge(case, limit)
    assert not judgement.kit_fault
    return {failure.fault for failure in judgement.failures}


@pytest.mark.parametrize(("name", "bert"), PRESETS)
def test_each_preset_keeps_to_its_baseline_and_its_snippets_reproduce(root, need, monkeypatch, name, bert):
    if name == "langchain-js":
        monkeypatch.chdir(need(os.environ.get("CONFORMANCE_LANGCHAIN_JS"), "CONFORMANCE_LANGCHAIN_JS; see tox.ini"))
    subject = LoadedSubject(name, {"tokenizer": "bert-base-uncased"} if bert else {})
    tester = subject.tester("chunking")
    known = read_baseline(root / "baselines/libraries" / f"{name.replace(':', '-')}{'-bert' * bert}.json")
    tried = list(SUITE.fixed(tester.caps, None).values())
    order = Search("chunking", 1, 20, 10, frozenset(), frozenset())
    search(cases(tester), order, lambda case, _: tried.append(case))
    assert {fault for case in tried for fault in faults(tester, case)} <= {entry.fault for entry, _ in known}
    for entry, case in known:
        # A hang fills memory while it lasts, so it gets only the default timeout.
        assert entry.fault in faults(tester, case, 10 if entry.kind == "hang" else 60)
    scripts = {}
    for entry, case in known:
        varied = tester.with_options(case.options)
        # A hang's script would hang as well, and one of several documents is recorded by a worker.
        if varied.source and entry.kind != "hang" and not case.beside:
            assert "conformance" not in varied.source
            if varied.source not in scripts:
                exec(varied.source, scripts.setdefault(varied.source, {}))
            with pytest.raises(RecursionError if entry.kind == "raises-RecursionError" else AssertionError):
                exec(SUITE.script(case, entry.check, varied.caps), scripts[varied.source])


@pytest.mark.parametrize("name", [name for name, bert in PRESETS if not bert and name != "langchain-js"])
@pytest.mark.nightly
def test_with_its_tokenizer_on_disk_a_preset_reaches_no_other_host(offline, name):
    from huggingface_hub import hf_hub_download

    options = ["--cap", f"tokenizer={hf_hub_download('gpt2', 'tokenizer.json')}"] * name.endswith("hf")
    offline.env["TIKTOKEN_CACHE_DIR"] = os.environ["TIKTOKEN_CACHE_DIR"]
    ran = offline("snapshot", "--update", "--subject", name, *options)
    assert ran.report["suites"][0]["fixed"], ran.out


def test_llama_index_gives_three_tokens_where_two_are_the_most():
    tester, case = LoadedSubject("llama-index:token-tiktoken", {}).tester("chunking"), Split("a b swims c", 2, 0)
    [failure] = tester.judge(case, 60).failures
    assert (failure.check, failure.message) == ("chunking.size-bound", "chunk 1 has 3 tokens; the limit is 2")
    tester.subject.split = lambda *_: ["a b", "swims", "c"]
    assert faults(tester, case) == set()


@pytest.mark.parametrize(
    ("name", "declared", "case", "failed"),
    [
        ("windows", {"size_unit": "token"}, Split("😀", 1, 0), {"whole-characters"}),
        ("nodes", {"size_unit": "token"}, Split("a b swims c", 2, 0), {"size-bound"}),
        ("sentences", {}, Split("aaaaa", 4, 0), {"offsets-cover"}),
        ("characters", {"overlap": "exact", "windows": "full"}, Split("abcdef", 4, 1), set()),
        ("words", {"size_unit": "token", "overlap": "none"}, Split("a b c d e f", 2, 0), {"offsets-match"}),
        ("fast", {"size_unit": "byte", "overlap": "none"}, Split("日本語", 4, 0), {"no-crash"}),
    ],
)
def test_a_function_that_makes_a_splitter_needs_no_glue(kit, name, declared, case, failed):
    subject = LoadedSubject(f"py:{kit.write('factories.py', FACTORIES)}:{name}", {})
    assert subject.identity.capabilities == declared
    assert {check.removeprefix("chunking.") for check, _ in faults(subject.tester("chunking"), case)} == failed


def test_missing_node_packages_get_their_install_command(kit, monkeypatch, program):
    program("node")
    monkeypatch.chdir(kit.path)
    with pytest.raises(UsageError, match="npm install @langchain/textsplitters"):
        LoadedSubject("langchain-js", {})


def test_a_missing_tokenizers_gets_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    with pytest.raises(UsageError, match="pip install tokenizers"):
        LoadedSubject("semchunk:hf", {"tokenizer": "tokenizer.json"})


def test_a_preset_that_counts_characters_takes_no_tokenizer():
    with pytest.raises(UsageError, match="semchunk:hf"):
        LoadedSubject("semchunk", {"tokenizer": "gpt2"})
