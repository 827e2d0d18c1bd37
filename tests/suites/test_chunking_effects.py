import random
import re
import textwrap
from types import SimpleNamespace

import pytest

from conformance.contracts.chunking import ChunkerCaps
from conformance.engine.judge import Tester
from conformance.reference.token_chunking import TokenChunker, toy_count
from conformance.suites.chunking import SUITE
from conformance.suites.chunking.case import Split
from conformance.suites.chunking.texts import prose

WORD, SENTENCE, LINE, PARAGRAPH = r"\S+", r"(?s)\S.*?(?:\.(?=\s)|\Z)", r"[^\n]+", r"(?s)\S.*?(?=\n\n|\Z)"
CASES = [Split(prose(random.Random(1), 300, mark), 256, 128) for mark in (" ", ". ", ".\n", ".\n\n")]
CASES += [Split(prose(random.Random(1), 40, " "), 256, 0), Split("unbroken", 4, 0)]


def windows(text, size, overlap):
    return [text[at : at + size] for at in range(0, max(1, len(text) - overlap), size - overlap)]


def halves(text, size, overlap):
    middle = len(text) // 2
    return [text] if len(text) <= size else halves(text[:middle], size, 0) + halves(text[middle:], size, 0)


def packing(pattern, measure=len):
    """Joins whole pieces, and repeats those that fit the overlap."""

    def split(text, size, overlap):
        held = []
        for start, end in (piece.span() for piece in re.finditer(pattern, text)):
            if held and measure(text[held[0][0] : end]) > size:
                yield text[held[0][0] : held[-1][1]]
                cut = held[-1][1]
                held = [
                    at for at in held if measure(text[at[0] : cut]) <= overlap and measure(text[at[0] : end]) <= size
                ]
            held.append((start, end))
        yield text[held[0][0] : held[-1][1]]

    return split


def refusing(refuses):
    def split(text, size, overlap):
        if refuses(size, overlap):
            raise ValueError("not these")
        return windows(text, size, overlap)

    return split


def failures(split, declared, **methods):
    tester = Tester(SUITE, SUITE.capabilities(declared), SimpleNamespace(split=split, **methods))
    judgements = [tester.judge(case.within(tester.caps), 60, observe=True) for case in CASES]
    assert all(judgement.passed for judgement in judgements)
    return [failure for judgement in judgements for failure in judgement.failures]


@pytest.mark.parametrize(
    ("split", "capability"),
    [
        (halves, "overlap=none"),
        (lambda text, size, overlap: windows(text, size, min(overlap, 20)), "overlap=at_most"),
        (lambda text, size, overlap: windows(text, size // 10 + 1, 0), "packing=any"),
        (packing(WORD), "size=soft"),
        (lambda text, size, overlap: packing(WORD)(text, size, 0), "pieces=word"),
        (packing(SENTENCE), "pieces=sentence"),
        (lambda text, *_: re.findall(SENTENCE, text), "pieces=sentence"),
        (packing(LINE), "pieces=line"),
        (packing(PARAGRAPH), "pieces=paragraph"),
        (packing(WORD, lambda text: len(text.split())), "size_unit=word"),
        (refusing(lambda size, overlap: size > 100), "options=some"),
        (refusing(lambda size, overlap: overlap), "overlap=none"),
    ],
)
def test_each_failure_names_the_one_capability_that_ends_it(split, capability):
    found = failures(split, {})
    assert {failure.message.partition("declare --cap ")[2] for failure in found} == {capability}
    left = failures(split, dict([capability.split("=")]))
    # Short chunks that share nothing are two habits.
    assert {failure.check for failure in left} == ({"chunking.overlap-effect"} if "packing" in capability else set())


def test_a_plain_fault_gets_no_advice():
    found = failures(lambda text, size, overlap: windows(text, size + 1, overlap), {})
    assert found and not any("--cap" in failure.message for failure in found)


@pytest.mark.parametrize(
    ("split", "check"),
    [(lambda text, *_: [text], "chunking.size-bound"), (lambda text, *_: text.split(), "chunking.size-effect")],
)
def test_whole_sentences_excuse_neither_one_chunk_nor_one_word_each(split, check):
    assert {failure.check for failure in failures(split, {"pieces": "sentence"})} == {check}


def test_special_tokens_can_be_left_out_of_the_subjects_own_count():
    split, count = TokenChunker().split, lambda text: toy_count(text) + 2
    found = failures(split, {"size_unit": "token"}, count_tokens=count)
    assert {failure.message.rpartition("--cap ")[2] for failure in found} == {"special_tokens=false"}
    assert failures(split, {"size_unit": "token", "special_tokens": False}, count_tokens=count) == []


def test_a_chunker_that_cuts_within_sentences_is_not_said_to_keep_them_whole():
    chunker = SimpleNamespace(split=lambda text, size, _: textwrap.wrap(text, size // 5 + 1, break_long_words=False))
    case, caps = Split(" ".join(f"Pier {at} ends." for at in range(90)), 400, 0), ChunkerCaps(overlap="at_most")
    assert SUITE.advice(chunker, case, "chunking.size-effect", caps) == "packing=any"
