import json
import re
import subprocess
import sys

import pytest

from conformance.engine import judge
from conformance.engine.errors import UsageError
from conformance.reference.documents import split_document
from conformance.register import capabilities, get_suite
from conformance.subjects import LoadedSubject, python
from conformance.suites.documents.case import Document

libraries = pytest.mark.libraries

# Each preset, with the `must` checks that its pinned release is known to fail.
FAULTS = {
    "langchain:markdown": {"no-fused-words", "no-loss", "real-headings", "heading-path"},
    "langchain:experimental-markdown": {"no-loss", "real-headings", "heading-path"},
    "langchain:html": {"order", "real-headings", "heading-path"},
    "langchain:json": {"size-bound"},
    "llama-index:markdown": {"real-headings", "heading-path"},
    "llama-index:code": {"no-loss", "size-bound"},
    "haystack:markdown": {"no-loss", "real-headings", "heading-path"},
    "docling:hybrid": {"no-crash", "no-fused-words", "no-loss", "order", "wording", "heading-path"},
}
# One interpreter runs all of a preset's snippets, since some libraries take seconds to import.
RUN_EACH = """
import runpy, sys
for path in sys.argv[1:]:
    try:
        runpy.run_path(path, run_name="__main__")
    except (AssertionError, SystemExit) as error:  # one that states the rule, or one that replays the calls
        print("ended with", "the fault" if isinstance(error, AssertionError) or "replay" in str(error) else "an exit")
    else:
        print("ended with nothing")
"""
# A preset, a document, the fault, the preset's texts, and the right ones.
FIELD = {
    "unclosed fence": ("experimental-markdown", "```\na", ("no-loss", "unclosed-fence"), [], ["```\na"]),
    "tab": ("markdown", "c\td", ("no-fused-words", "tab"), ["cd"], ["c\td"]),
    "indentation": (
        "markdown",
        "```\nif a b:\n    c d e\n```",
        ("code-layout", "indentation"),
        ["```\nif a b:\nc d e\n```"],
        ["```\nif a b:\n    c d e\n```"],
    ),
    "order": ("html", "<p>do <b>not</b> delete</p>", ("order", "moved"), ["do delete  \nnot"], ["do not delete"]),
}
MINE = """
    import langchain_text_splitters as langchain

    markdown = langchain.MarkdownHeaderTextSplitter([("##", "Part"), ("#", "Title")])

    def make_json(max_chunk_size):
        return langchain.RecursiveJsonSplitter(max_chunk_size)
"""


def baseline_of(root, subject):
    return root / "baselines/libraries" / f"{subject.replace(':', '-')}.json"


def snippets_of(ran):
    findings = (finding for check in ran.report["checks"] for finding in check["findings"])
    return [finding["snippet"] for finding in findings if "snippet" in finding]


def faults(judgement):
    return {(failure.check.removeprefix("documents."), failure.kind) for failure in judgement.failures}


def texts(chunks):
    return [chunk["text"] if isinstance(chunk, dict) else getattr(chunk, "text", chunk) for chunk in chunks]


@pytest.mark.parametrize(
    "subject", [pytest.param(each, marks=pytest.mark.docling if "docling" in each else libraries) for each in FAULTS]
)
@pytest.mark.usefixtures("offline")
def test_each_splitter_keeps_to_its_baseline_and_its_snippets_reproduce(kit, root, subject):
    ran = kit.quick("--subject", subject, "--baseline", baseline_of(root, subject))
    assert ran.status == 0, ran.out
    failed = [check for check in ran.report["checks"] if check["level"] == "must" and check["findings"]]
    assert {check["id"].removeprefix("documents.") for check in failed} == FAULTS[subject]

    # A known failure has a snippet only if its rule can be stated. The calls of a new one are recorded.
    if not (snippets := snippets_of(ran)):
        snippets = snippets_of(kit.quick("--subject", subject))
    assert snippets
    assert not any("import conformance" in snippet or "from conformance" in snippet for snippet in snippets)
    paths = [kit.write(f"snippet{number}.py", snippet) for number, snippet in enumerate(snippets)]
    done = subprocess.run([sys.executable, "-c", RUN_EACH, *paths], capture_output=True, text=True, env=kit.env)
    assert re.findall("^ended with (.*)", done.stdout, re.MULTILINE) == ["the fault"] * len(paths), done.stderr


@libraries
@pytest.mark.parametrize(("variant", "text", "fault", "got", "right"), FIELD.values(), ids=FIELD)
def test_a_field_fault_fails_the_library_and_not_the_reference(variant, text, fault, got, right):
    case = Document("html" if variant == "html" else "markdown", 100, text)
    tester = LoadedSubject(f"langchain:{variant}", {}).tester("documents")
    assert texts(tester.subject.split_document(text, case.format, case.size)) == got
    assert fault in faults(tester.judge(case, 60))
    assert texts(split_document(text, case.format, case.size)) == right


@libraries
def test_an_empty_object_that_langchain_once_lost_is_kept():
    case = Document("json", 12, '{"a":1,"b":{}}')
    assert [json.loads(text) for text in texts(split_document(case.text, "json", 12))] == [{"a": 1}, {"b": {}}]
    tester = LoadedSubject("langchain:json", {}).tester("documents")
    assert ("json-pairs", "lost-empty") not in faults(tester.judge(case, 60))

    # This is what release 1.1.1 gives; the detection benchmark runs that release itself.
    old = python.adapt(lambda text, format, size: ['{"a": 1}'], "old").parts["documents"]
    assert faults(judge.Tester(tester.suite, tester.caps, old).judge(case, 60)) == {("json-pairs", "lost-empty")}


@libraries
@pytest.mark.parametrize(
    ("name", "check", "implied"),
    [
        ("markdown", "real-headings", {"heading_levels": 2}),
        ("make_json", "size-bound", {"formats": ["json"], "json_root": "object"}),
    ],
)
def test_a_users_splitter_needs_no_glue(kit, name, check, implied):
    kit.write("mine.py", MINE)
    ran = kit.quick("--subject", f"py:mine.py:{name}", "-k", check)
    assert ran.having("FAIL") == {f"documents.{check}"}, ran.out
    assert ran.report["suites"][0]["capabilities"].items() >= implied.items()


@libraries
def test_llama_index_needs_no_glue():
    import tree_sitter
    import tree_sitter_python
    from llama_index.core.node_parser import CodeSplitter, MarkdownNodeParser

    markdown = python.adapt(MarkdownNodeParser(), "mine").parts["documents"]
    assert markdown.split_document("# a/b\n## c\nd", "markdown", 1)[1] == {"text": "## c\nd", "headings": ["a/b"]}

    parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_python.language()))
    options = {"count_mode": "token", "parser": parser, "tokenizer": str.split}
    code = python.adapt(lambda size: CodeSplitter("python", max_tokens=size, **options), "mine")
    assert capabilities(get_suite("documents"), code.capabilities).size_unit == "token"
    assert code.parts["documents"].count_tokens("a = 1") == 3
    assert code.parts["documents"].split_document("a = 1\nb = 2", "python", 3) == ["a = 1", "b = 2"]


@libraries
def test_a_splitter_that_cannot_be_tested_says_why():
    from langchain_text_splitters import MarkdownHeaderTextSplitter

    with pytest.raises(UsageError, match=r"levels \[2\]; give it each level from 1"):
        python.adapt(MarkdownHeaderTextSplitter([("##", "Part")]), "mine")
    with pytest.raises(UsageError, match="returned a str; a function of size must return one of"):
        python.adapt(lambda size: "a", "mine")
    with pytest.raises(UsageError, match=r"with size 1000, it failed: .*ZeroDivisionError"):
        python.adapt(lambda size: size / 0, "mine")
