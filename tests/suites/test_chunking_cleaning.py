"""Chunkers as teams write them: with a cleaning step, and with defaults."""

import html
import re
import sys
import textwrap
import unicodedata
from types import SimpleNamespace

import pytest

from conformance.engine import judge
from conformance.engine.search import Search, search
from conformance.subjects import LoadedSubject
from conformance.suites.chunking import SUITE
from conformance.suites.chunking.case import Split

WINDOWS = """
def windows(text, size, overlap):
    if not 0 <= overlap < size:
        raise ValueError("bad options")
    return [text[at : at + size] for at in range(0, max(1, len(text) - overlap), size - overlap) if text]
"""
exec(WINDOWS, defined := {})
windows = defined["windows"]
CLEANS = {
    "blanks": lambda text: " ".join(text.split()),
    "strip": str.strip,
    "tags": lambda text: re.sub(r"\s+", " ", re.sub(r"<[^>]+>", "", text)),
    "twice is more": lambda text: html.unescape(text).replace("  ", " "),
    "folding": lambda text: unicodedata.normalize("NFKC", text).lower(),
}
DIRTY = Split("One  <b>two</b>\r\nthree four", 8, 2)


@pytest.fixture(scope="module")
def cases():
    caps = SUITE.capabilities({})
    drawn = [*SUITE.fixed(caps, None).values(), DIRTY]
    search(
        SUITE.strategy(caps),
        Search("chunking", 1, 150, 10, frozenset(), frozenset()),
        lambda case, _: drawn.append(case),
    )
    return [case for case in drawn if len(case.text) < 5000]


def failures(cases, split, clean, **declared):
    tester = judge.Tester(SUITE, SUITE.capabilities(declared), SimpleNamespace(split=split, clean=clean))
    judgements = [tester.judge(case, 30) for case in cases]
    assert not any(each.kit_fault for each in judgements)
    return {each.check.removeprefix("chunking."): each.message for one in judgements for each in one.failures}


def placed(text, size, overlap):
    return [{"text": each, "start": at * (size - overlap)} for at, each in enumerate(windows(text, size, overlap))]


@pytest.mark.parametrize("by_split", [True, False])
@pytest.mark.parametrize("cut", [windows, placed])
@pytest.mark.parametrize("clean", CLEANS.values(), ids=CLEANS)
def test_it_passes_whether_split_or_its_caller_cleans(cases, clean, cut, by_split):
    assert failures(cases, lambda text, *window: cut(clean(text) if by_split else text, *window), clean) == {}


@pytest.mark.parametrize(
    ("split", "check"),
    [
        (lambda text, *window: windows(CLEANS["tags"](text)[1:], *window), "no-loss"),
        (lambda text, *window: windows(CLEANS["tags"](text).upper(), *window), "verbatim"),
        (
            lambda text, size, overlap: windows(text if len(text) <= size else CLEANS["tags"](text), size, overlap),
            "verbatim",
        ),
    ],
)
def test_a_faulty_split_fails_against_the_cleaned_text(split, check):
    assert "the cleaned text" in failures([DIRTY, Split("a  b", 8, 0)], split, CLEANS["tags"])[check]


@pytest.mark.parametrize(
    ("clean", "check", "words"),
    [
        (lambda text: re.sub(r"<.*>", "", text), "clean-keeps-prose", 'between two of "<b>a</b>"'),
        (lambda text: re.sub(r"(?s)```.*```", "", text), "clean-keeps-prose", "as a greedy pattern does"),
        (lambda text: text[:20], "clean-keeps-prose", "clean kept 20 of"),
        (lambda text: text.split(".")[1], "no-crash", "IndexError"),
        (lambda text: None, "no-crash", "clean returned null"),
    ],
)
def test_a_clean_that_eats_text_or_crashes_fails(cases, clean, check, words):
    assert words in failures(cases[:20], windows, clean)[check]


def test_a_clean_that_split_never_calls_hides_no_loss(cases):
    def first_paragraph(text, size, overlap):
        return windows(text.split("\n\n")[0], size, overlap)

    assert "no-loss" in failures(cases, first_paragraph, CLEANS["blanks"])


def test_a_clean_may_drop_whole_texts_that_hold_a_mark_and_more_if_that_is_declared(cases):
    assert failures(cases[:20], windows, lambda text: "" if "{" in text else text) == {}
    assert failures(cases[:20], windows, lambda text: text[:20], cleaning="lossy") == {}
    assert failures(cases[:20], windows, lambda text: None, cleaning="none") == {}


def rows(records: list[str]): ...


@pytest.mark.parametrize("clean", [lambda: 1 / 0, lambda out_dir: 1 / 0, lambda path: 1 / 0, rows])
def test_a_clean_of_something_else_is_never_called(clean):
    assert failures([DIRTY], windows, clean) == {}


CLEAN = "def clean(text): return ' '.join(text.split())\n"
BODY = "return windows(clean(text), {}, {})\n"
WAYS = {
    "function": (f"def split(text, size=256, overlap=32): {BODY.format('size', 'overlap')}", ":split"),
    "module": (f"def split(text, n=256, k=32): {BODY.format('n', 'k')}", ""),
    "keywords": (
        f"def chunk(text, *, chunk_overlap=32, max_chars=256): {BODY.format('max_chars', 'chunk_overlap')}",
        ":chunk",
    ),
    "swapped": (f"def split(text, overlap=32, size=256): {BODY.format('size', 'overlap')}", ":split"),
    "cached": (
        f"import functools\n@functools.cache\ndef split(text, size=256, overlap=32): {BODY.format('size', 'overlap')}",
        ":split",
    ),
    "class": (f"class Mine:\n  def split(self, text, size=256, overlap=32): {BODY.format('size', 'overlap')}", ":Mine"),
    "imported": ("from inner_of_imported import split\n", ":split"),
}


@pytest.mark.parametrize("way", WAYS)
def test_clean_and_the_defaults_are_found_however_it_is_written(kit, way):
    code, name = WAYS[way]
    kit.write(
        "inner_of_imported.py",
        WINDOWS + CLEAN.replace("clean", "_clean") + WAYS["function"][0].replace("clean", "_clean"),
    )
    tester = LoadedSubject(f"py:{kit.write(f'way_{way}.py', WINDOWS + CLEAN + code)}{name}", {}).tester("chunking")
    judgement = tester.judge(DIRTY, 30, observe=True)
    assert (judgement.failures, judgement.observed["cleanedBy"]) == ((), "split")
    assert SUITE.default_window(tester.subject) == (256, 32)


@pytest.mark.parametrize("name", ["", ":split_document", ":Mine"])
def test_count_tokens_is_found_beside_split_document(kit, name):
    code = """
        def count_tokens(text): return 7
        def split_document(text, format, size=300): return [text]
        class Mine:
            def split_document(self, text, format, size=300): return [text]
    """
    path = kit.write(f"counted{len(name)}.py", textwrap.dedent(code))
    tester = LoadedSubject(f"py:{path}{name}", {"size_unit": "token"}).tester("documents")
    assert (tester.subject.count_tokens("a"), tester.suite.default_window(tester.subject)) == (7, (300, 0))


def test_clean_is_called_on_stdio(kit):
    path = kit.write("served.py", WINDOWS + CLEAN + WAYS["function"][0])
    subject = LoadedSubject(f"cmd:{sys.executable} -m conformance serve --subject py:{path}", {})
    judgement = subject.tester("chunking").judge(DIRTY, 60, observe=True)
    subject.subject.parts["chunking"].stdio_connection.close()
    assert (judgement.failures, judgement.observed["cleaned"]) == ((), "One <b>two</b> three four")


def test_the_example_in_the_docs_passes(root, cases):
    [block] = re.findall(r"(?s)```python\n(.*?)```", (root / "docs/chunking.md").read_text("utf-8"))
    exec(block, names := {})
    assert failures(cases, names["split"], names["clean"]) == {}
