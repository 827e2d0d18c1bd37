"""Which contract a user's function or object is taken for."""

import zipfile
from types import SimpleNamespace

import pytest

from conformance.engine.errors import UsageError
from conformance.subjects import resolve
from conformance.subjects.python import adapt, varied


def shorten(messages, max_tokens, keep_system):
    return messages


def served(target, *suites):
    return list(adapt(target, "mine", suites).parts)


@pytest.mark.parametrize(
    ("target", "suite"),
    [
        (lambda text, limit, chunk_overlap: [], "chunking"),
        (lambda text, *, size, overlap: [], "chunking"),
        (lambda text, fmt, size: [], "documents"),
        (lambda files: "", "digest"),
        (SimpleNamespace(split=lambda a, b, c: [], open=lambda path, mode="r", buffering=-1: None), "chunking"),
        (SimpleNamespace(open=lambda folder, settings, embedder: None), "retrieval"),
    ],
)
def test_names_decide(target, suite):
    assert served(target) == [suite]


@pytest.mark.parametrize("suite", ["chunking", "documents"])
def test_a_named_suite_decides(suite):
    assert served(shorten, suite) == served(shorten, suite, "digest") == [suite]


@pytest.mark.parametrize(
    ("target", "suites", "words"),
    [
        (shorten, (), r"name the suite.*chunking for split\(text, size, overlap\).*documents for split_document"),
        (shorten, ("chunking", "documents"), "name one suite: chunking or documents"),
        (lambda rows: "", (), r"digest for digest\(files\)"),
        (SimpleNamespace(open=zipfile.ZipFile.open), (), "conformance run retrieval"),
        (SimpleNamespace(open=lambda: None), ("retrieval",), r"arguments of open\(root, options, embed\)"),
        (SimpleNamespace(split=lambda text: []), (), r"arguments of split\(text, size, overlap\)"),
    ],
)
def test_what_is_unclear_is_refused_with_the_choices(target, suites, words):
    with pytest.raises(UsageError, match=words):
        served(target, *suites)


def test_beside_a_named_suite_a_method_of_another_contract_need_not_fit():
    pipeline = SimpleNamespace(open_index=lambda embed: None, split=lambda text: [])
    assert served(pipeline, "ingestion") == ["ingestion"]
    with pytest.raises(UsageError, match=r"arguments of split.*`conformance run ingestion`"):
        served(pipeline)
    with pytest.raises(UsageError, match="arguments of split"):
        served(pipeline, "ingestion", "chunking")


def test_a_module_named_as_one_of_the_standard_library_is_the_subjects_and_not_the_kits(kit):
    kit.write("app/email.py", "")
    kit.chunker(name="app/wave.py")
    kit.write("app/mine.py", "from wave import split")
    assert kit.quick("--subject", "py:app/mine.py", "-k", "no-loss").status == 0


def test_an_option_reaches_a_counter_that_names_it():
    def trim(messages, budget, model="small", strict=False):
        return messages

    trim.count_tokens = lambda messages, model="small": model
    subject = varied(trim, "mine", (), {"model": "big", "strict": True})
    assert subject.parts["trimming"].count_tokens([]) == "big"


def test_a_history_that_is_yielded_is_refused_for_that():
    def make_history(session_id):
        yield

    with pytest.raises(UsageError, match="must return it, and not yield it"):
        served(make_history, "history")


def test_a_preset_and_a_users_splitter_of_its_class_promise_the_same():
    from langchain_text_splitters import RecursiveCharacterTextSplitter

    mine = adapt(lambda size, overlap: RecursiveCharacterTextSplitter(chunk_size=size, chunk_overlap=overlap), "mine")
    assert mine.capabilities == resolve("langchain", {}).capabilities == {"packing": "greedy"}


def test_a_makers_own_count_comes_before_its_splitters():
    from langchain_text_splitters import RecursiveCharacterTextSplitter

    def make(size, overlap):
        return RecursiveCharacterTextSplitter(chunk_size=size, chunk_overlap=overlap)

    make.count_tokens = lambda text: 7
    assert adapt(make, "mine").parts["chunking"].count_tokens("a") == 7


@pytest.mark.parametrize(
    ("opener", "lacks"),
    [
        ("open_memory()", "put, update, search, delete, clear, list"),
        ("open_vectors(dimension)", "upsert, delete, search"),
        ("open(root, options, embed)", "status, search, refresh, close"),
    ],
)
def test_an_opened_object_that_lacks_a_method_ends_the_run(kit, opener, lacks):
    kit.write("mine.py", f"async def {opener}:\n    return type('Store', (), {{'get': print}})()")
    ran = kit.quick("--subject", "py:mine.py")
    assert ran.status == 2 and f"lacks the required {lacks}" in " ".join(ran.err.split()), ran.out + ran.err
