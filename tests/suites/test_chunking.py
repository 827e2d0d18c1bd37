import itertools
import re
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conformance.contracts.chunking import ChunkerCaps
from conformance.engine.judge import Tester
from conformance.subjects.stdio.peer import RemoteError
from conformance.suites.chunking import SUITE
from conformance.suites.chunking.case import Split
from conformance.suites.chunking.placement import Constraints, misfit

CORRECT = {
    "windows": (
        """
        def split(text, size, overlap):
            if not 0 <= overlap < size:
                raise ValueError
            for start in range(0, len(text), size - overlap):
                yield start, min(start + size, len(text))
                if start + size >= len(text):
                    return
        """,
        ["overlap=exact", "windows=full", "whitespace=preserved"],
    ),
    "trimmed-windows": (
        """
        def split(text, size, overlap):
            if not 0 <= overlap < size:
                raise ValueError
            windows = (text[start : start + size].strip() for start in range(0, len(text), size - overlap))
            return [window for window in windows if window]
        """,
        ["overlap=exact"],
    ),
    "words": (
        """
        import re
        async def split(text, size, overlap):
            if not 0 <= overlap < size:
                raise ValueError
            words = list(re.finditer(r"\\S+", text))
            groups = [words[start : start + size] for start in range(0, len(words), size - overlap)]
            return [{"text": text[g[0].start() : g[-1].end()], "start": g[0].start()} for g in groups]
        """,
        ["size_unit=word", "overlap=exact"],
    ),
    "soft-words": (
        """
        def split(text, size, overlap):
            return text.split()
        """,
        ["size=soft", "overlap=none", "packing=any"],
    ),
}


@pytest.mark.parametrize("name", CORRECT)
def test_a_correct_chunker_raises_no_false_alarm(kit, name):
    source, caps = CORRECT[name]
    kit.write("mine.py", source)
    ran = kit.quick("--subject", "py:mine.py:split", *(f"--cap={cap}" for cap in caps))
    assert ran.status == 0, ran.out
    assert {"chunking.no-loss", "chunking.overlap-bound"} <= ran.having("PASS")


def faults(split, case, **declared):
    judgement = Tester(SUITE, SUITE.capabilities(declared), SimpleNamespace(split=split)).judge(case, 60)
    assert judgement.passed, judgement
    return {failure.check for failure in judgement.failures}


WORDS = {"python": r"[^ \x1f\x85]+", "rust": r"[^ \x85]+", "javascript": r"[^ \ufeff]+"}
DISPUTED = "\x1fa\x1fb c\x85d \ufeff e\ufefff \x1f g h\x1fi j k"


@pytest.mark.parametrize("language", WORDS)
@pytest.mark.parametrize("form", ["text", "offsets", "both"])
def test_words_may_end_at_any_languages_whitespace(language, form):
    def split(text, size, overlap):
        words = list(re.finditer(WORDS[language], text))
        for first in range(0, len(words) - overlap, size - overlap):
            last = min(first + size, len(words))
            piece = text[words[first].start() : words[last - 1].end()]
            yield {"text": piece, "offsets": (first, last), "both": {"text": piece, "start": first, "end": last}}[form]

    caps = {"size_unit": "word", "offset_unit": "word", "overlap": "exact", "windows": "full"}
    assert faults(split, Split(DISPUTED, 3, 1), **caps) == set()


@pytest.mark.parametrize("language", WORDS)
def test_a_soft_chunker_may_split_at_any_languages_whitespace(language):
    assert faults(lambda text, *_: re.findall(WORDS[language], text), Split(DISPUTED, 1, 0), size="soft") == set()


@pytest.mark.parametrize("caps", [{"size_unit": "word"}, {"size": "soft"}])
def test_one_language_must_explain_all_chunks(caps):
    # The first chunk is one word only in JavaScript, and the second only elsewhere.
    case = Split("a\x85b c\ufeffd", 1, 0)
    assert faults(lambda text, *_: text.split(" "), case, **caps) == {"chunking.size-bound"}


@pytest.mark.parametrize(("text", "wanted"), [("\ufeff ", set()), ("\ufeffa", {"chunking.bad-options"})])
def test_bad_options_need_no_refusal_on_a_blank_text(text, wanted):
    assert faults(lambda *_: [], Split(text, 0, 0)) == wanted


@pytest.mark.parametrize("variant", ["lines", "fixed", "recursive"])
def test_each_reference_chunker_agrees_with_the_naive_model(kit, variant):
    ran = kit.quick("--subject", f"reference:{variant}", "--strict")
    assert ran.status == 0, ran.out
    assert {"chunking.a3s-ranges", "chunking.a3s-refusals", "chunking.snapshot"} <= ran.having("PASS")


def test_refusing_everything_proves_nothing(kit):
    kit.write("mine.py", "def split(text, size, overlap):\n    raise ValueError('no')")
    ran = kit.quick("--subject", "py:mine.py:split", "--cap", "options=some")
    assert ran.status == 3
    assert ran.check("chunking.no-loss")["message"] == "the subject refused every case"
    assert ran.having("PASS") == set()
    assert "ValueError: no (mine.py:2)" in ran.out


def test_a_slip_on_sound_options_is_no_refusal(kit):
    kit.write("mine.py", "def split(text, *, size, overlap):\n    return size % overlap * [] or list(text)")
    assert "ZeroDivisionError" in kit.quick("--subject", "py:mine.py:split", "-k", "no-crash").out


@pytest.mark.parametrize(
    ("name", "words", "slip"),
    [
        ("ReferenceError", "chunkz is not defined", True),
        ("TypeError", "Cannot read properties of undefined (reading 'length')", True),
        ("TypeError", "text.chunk is not a function", True),
        ("TypeError", "'NoneType' object is not iterable", True),
        ("Error", "runtime error: slice bounds out of range [:9] with length 4", True),
        ("TypeError", "overlap must be a positive number", False),
        ("RangeError", "size is out of range", False),
    ],
)
def test_any_languages_slip_is_told_from_a_refusal(name, words, slip):
    def split(text, size, overlap):
        raise RemoteError(words, name)

    judgement = Tester(SUITE, ChunkerCaps(), SimpleNamespace(split=split)).judge(Split("a", 4, 0), 30)
    assert [failure.check for failure in judgement.failures] == [
        "chunking.no-crash" if slip else "chunking.sound-options"
    ]


def test_a_subject_that_refuses_every_fixed_case_is_not_locked(kit):
    kit.write("mine.py", "def split(text, size, overlap):\n    raise ValueError('no')")
    kit.write("conformance.toml", "[cap]\noptions = 'some'")
    ran = kit("snapshot", "--update", "--subject", "py:mine.py:split", "--snapshots", "own", "--jobs", "1")
    assert ran.status == 3
    assert "refused every fixed case" in ran.out
    assert "conformance snapshot --update --snapshots own --subject py:mine.py:split" in ran.out
    assert not (kit.path / "own").exists()


def test_a_refusal_that_depends_on_the_text_is_a_crash(kit):
    kit.write("mine.py", "def split(text, size, overlap):\n    return list(text.encode('ascii').decode())")
    ran = kit.quick("--subject", "py:mine.py:split", "-k", "no-crash")
    assert ran.status == 1
    assert "UnicodeEncodeError" in ran.check("chunking.no-crash")["message"]
    assert len(ran.case("chunking.no-crash")["text"]) == 1


def test_langchains_start_index_is_caught_shrunk_and_replayed(kit):
    ran = kit.quick("chunking", "--subject", "langchain", "-k", "offsets-cover")
    assert ran.status == 1
    assert len(ran.case("chunking.offsets-cover")["text"]) <= 12
    case = ran.check("chunking.offsets-cover")["case"]
    assert kit("replay", case, "--subject", "langchain").status == 1
    assert kit("replay", case, "--subject", "reference").status == 0


@settings(derandomize=True, database=None, max_examples=400)
@given(st.text("ab", max_size=7), st.lists(st.text("ab", min_size=1, max_size=3), max_size=4), st.integers(0, 2))
def test_placement_agrees_with_trying_every_placement(text, chunks, overlap):
    def fits(starts):
        spans = [(0, 0), *((start, start + len(chunk)) for start, chunk in zip(starts, chunks, strict=True))]
        linked = all(max(a, end - overlap) <= b <= end for (a, end), (b, _) in itertools.pairwise(spans))
        return linked and spans[-1][1] == len(text)

    places = [[at for at in range(len(text)) if text.startswith(chunk, at)] for chunk in chunks]
    rules = Constraints(earliest=lambda _, end: end - overlap, latest=lambda _, end: end)
    assert (misfit(text, chunks, rules) is None) == any(map(fits, itertools.product(*places)))
