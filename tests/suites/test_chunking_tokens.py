import json
import re
import sys
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer

from conformance.engine import judge
from conformance.engine.errors import UsageError
from conformance.engine.results import Finding
from conformance.engine.tally import Tally
from conformance.reference.token_chunking import TokenChunker, toy_count
from conformance.subjects import LoadedSubject
from conformance.suites.chunking import SUITE, checks
from conformance.suites.chunking.case import Split
from conformance.suites.tokens import counter_source, token_counter

TWICE = """
    def count_tokens(text):
        return len(text.split())

    def split(text, size, overlap):
        if not 0 <= overlap < size:
            raise ValueError
        words = text.split(" ")
        return [" ".join(words[at : at + 2 * size]) for at in range(0, len(words), 2 * size)]
"""
FACTORY = """
    import langchain_text_splitters as library

    def make_splitter(chunk_size, chunk_overlap):
        return library.{kind}(chunk_size=chunk_size, chunk_overlap=chunk_overlap, {more})
"""


@pytest.fixture
def word_pieces(tmp_path):
    """As BERT's: it adds two tokens. Its file asks for truncation and padding, as those of embedding models do."""
    vocabulary = ["[UNK]", "[CLS]", "[SEP]", "a", "b", "ab", "##a", "##b"]
    model = {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##"}
    padding = {"strategy": {"Fixed": 4}, "direction": "Right", "pad_to_multiple_of": None}
    document = {
        "version": "1.0",
        "added_tokens": [],
        "truncation": {"direction": "Right", "max_length": 4, "strategy": "LongestFirst", "stride": 0},
        "padding": padding | {"pad_id": 0, "pad_type_id": 0, "pad_token": "[UNK]"},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "sep": ["[SEP]", 2], "cls": ["[CLS]", 1]},
        "model": model | {"max_input_chars_per_word": 100, "vocab": {key: at for at, key in enumerate(vocabulary)}},
    }
    (path := tmp_path / "tokenizer.json").write_text(Tokenizer.from_str(json.dumps(document)).to_str())
    return str(path)


def faults(case, chunks, count=toy_count, **declared):
    subject = SimpleNamespace(split=chunks if callable(chunks) else lambda *_: chunks, count_tokens=count)
    judgement = judge.Tester(SUITE, SUITE.capabilities({"size_unit": "token"} | declared), subject).judge(case, 10)
    assert not judgement.kit_fault
    return {f"{failure.check.removeprefix('chunking.')} {failure.kind}" for failure in judgement.failures}


@pytest.mark.parametrize(("special", "wanted"), [(True, [2, 3, 9]), (False, [0, 1, 7])])
def test_a_tokenizer_neither_pads_nor_truncates_here_or_in_a_script(
    word_pieces, special, wanted, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    exec(counter_source(word_pieces, special_tokens=special), script := {})
    for count in (token_counter(None, word_pieces, special_tokens=special), script["count_tokens"]):
        assert [count(text) for text in ("", "ab", "aba b a a a a")] == wanted


@pytest.mark.parametrize(
    ("name", "cause"), [(None, "nothing counts them"), ("gone.json", "no such file"), (__file__, "cannot be loaded")]
)
def test_nothing_stands_in_for_a_tokenizer(name, cause):
    with pytest.raises(UsageError, match=cause):
        token_counter(object(), name)


def test_a_tokenizer_that_cannot_be_loaded_is_status_2(kit):
    ran = kit.quick(*kit.chunker("open('called', 'w')"), "--cap", "tokenizer=gone.json")
    assert ran.status == 2 and "gone.json" in ran.err
    assert not (kit.path / "called").exists()


@pytest.mark.parametrize("reply", [None, -1, 1.5, True, [1]])
def test_a_count_must_be_a_whole_number(reply):
    assert faults(Split("a", 1, 0), ["a"], lambda text: reply) == {"no-crash malformed"}


@pytest.mark.parametrize(
    ("case", "chunks", "wanted"),
    [
        (Split("a swims", 1, 0), ["a", " swims"], set()),
        (Split("a swims", 1, 0), ["a", "swims"], {"size-bound too-long"}),
        (Split("😀😀", 2, 0), ["😀", "😀"], set()),
        (Split("😀😀", 2, 0), ["😀😀"], {"size-bound too-long"}),
        (Split("😀 a", 2, 0), ["😀 ", "a"], {"size-bound too-long"}),
        (Split(" a" * 40, 20, 0), [" a" * 40], {"size-bound far-too-long"}),
        # The shared word is one token where it stood, and two alone.
        (Split("a swims c", 3, 1), ["a swims", "swims c"], set()),
        (Split("a b c d", 3, 1), ["a b c", "b c d"], {"overlap-bound too-much"}),
        (Split("abc", 3, 0), ["ab", "bc"], {"overlap-bound unasked"}),
        (Split("日\ufffd", 3, 0), ["\ufffd", "\ufffd", "\ufffd"], {"whole-characters text"}),
    ],
)
def test_chunks_are_counted_as_they_are_returned(case, chunks, wanted):
    assert faults(case, chunks) == wanted


def test_only_a_character_that_cannot_fit_may_be_refused():
    def split(text, size, overlap):
        if not text.isascii():
            raise ValueError
        return list(text)

    assert faults(Split("😀", 3, 0), split) == set()
    assert faults(Split("😀", 4, 0), split) == {"no-crash raises-ValueError"}


@pytest.mark.parametrize("promise", [{"windows": "full"}, {"overlap": "exact"}])
def test_a_promise_about_sums_is_refused_in_tokens(promise):
    with pytest.raises(UsageError, match="cannot be checked in tokens"):
        SUITE.capabilities({"tokenizer": "gpt2", **promise})


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.text("ab -\n", max_size=40), st.integers(1, 9), st.integers(0, 8), st.sampled_from([0, 2]))
def test_counts_that_rise_and_fall_raise_no_false_alarm(text, size, overlap, special):
    def count(text):
        return special + len(re.findall(r"(?s)a{7}|-{8}|-{4}|abab| b|.", text))

    assert faults(Split(text, size, overlap % size), TokenChunker(count).split, count, whitespace="preserved") == set()


def test_the_reference_takes_a_tokenizer(word_pieces):
    tester = LoadedSubject("reference:tokens", {"tokenizer": word_pieces}).tester("chunking")
    assert [chunk.text for chunk in tester.subject.split("a b a b", 4, 0)] == ["a b ", "a b"]


def test_twice_the_limit_fails_with_a_picture(kit):
    kit.write("mine.py", TWICE)
    options = "--subject", "py:mine.py:split", "--cap", "size_unit=token", "-k", "size-bound"
    kit.write("files/a.txt", "one two three four five six")
    ran = kit("shrink", "files/a.txt", *options, "--window", "3/0", "--html", "page.html")
    [finding] = ran.check("chunking.size-bound")["findings"]
    assert (len(finding["input"]["text"]), finding["observed"]["tokens"]) == (3, [2])
    assert "2 tokens</span>" in (kit.path / "page.html").read_text(encoding="utf-8")


def test_tokens_are_counted_on_stdio(kit):
    subject = LoadedSubject(f"cmd:{sys.executable} -m conformance serve --subject mutant:forgets-special-tokens", {})
    try:
        failures = subject.tester("chunking").judge(Split("a b", 2, 0), 30).failures
    finally:
        subject.subject.parts["chunking"].stdio_connection.close()
    special = "it would fit without the 2 special tokens added to every text"
    assert [failure.message for failure in failures] == [f"chunk 0 has 4 tokens; the limit is 2; {special}"]


@pytest.mark.parametrize(
    ("kind", "more", "declared"),
    [
        ("RecursiveCharacterTextSplitter", "", {"packing": "greedy"}),
        ("RecursiveCharacterTextSplitter", "separators=[' ', '']", {}),
        (
            "RecursiveCharacterTextSplitter",
            "length_function=lambda text: len(text.split())",
            {"packing": "greedy", "size_unit": "token"},
        ),
        ("CharacterTextSplitter", "separator=' '", {"size": "soft", "separators": [" "]}),
    ],
)
def test_a_function_may_make_a_splitter(kit, kind, more, declared):
    path = kit.write("makes_splitter.py", FACTORY.format(kind=kind, more=more))
    subject = LoadedSubject(f"py:{path}:make_splitter", {})
    assert subject.identity.capabilities == declared
    judgement = subject.tester("chunking").judge(Split("a b c d", 3, 0), 30, observe=True)
    texts = ["a b c", "d"] if "size_unit" in declared else ["a b", "c d"] if "size" in declared else ["a b", "c", "d"]
    assert ([chunk["text"] for chunk in judgement.observed["chunks"]], judgement.failures) == (texts, ())


def test_a_function_that_makes_something_else_is_told_what_to_make(kit):
    path = kit.write("makes_list.py", "def make_splitter(size, overlap):\n    return []")
    with pytest.raises(UsageError, match=r"returned a list.*LangChain TextSplitter"):
        LoadedSubject(f"py:{path}:make_splitter", {})


@pytest.mark.parametrize(("titled", "hinted"), [(20, True), (9, False)])
def test_a_chunker_that_always_rewrites_is_sent_to_the_documents_suite(titled, hinted):
    caps, tally = SUITE.capabilities({}), Tally()
    for index in range(20):
        subject = SimpleNamespace(split=lambda text, *_, title="# " * (index < titled): [title + text])
        tally.add(judge.Tester(SUITE, caps, subject).judge(Split("a", 9, 0), 10))
    tally.findings["chunking.verbatim", "text"] = Finding("text", "chunk 0 is not in the text")
    assert ("documents suite" in tally.result(checks.verbatim, caps).message) == hinted
