from types import SimpleNamespace

import pytest

from conformance.engine.judge import Tester
from conformance.suites.chunking import SUITE
from conformance.suites.chunking.case import Split

LINES = "north pier wall gate\nup\nby"


def faults(case, chunks, **declared):
    subject = SimpleNamespace(split=lambda *_: chunks, count_tokens=lambda text: len(text.split()))
    judgement = Tester(SUITE, SUITE.capabilities(declared), subject).judge(case, 60)
    assert judgement.passed, judgement
    return {failure.fault for failure in judgement.failures}


@pytest.mark.parametrize(
    ("chunks", "fails"),
    [
        (["north pier", "wall gate", "up\nby"], False),
        (["north pier", "wall gate", "up", "by"], True),
        # The rest of a long line need not be joined to the next line.
        (["north pier wall", "gate", "up\nby"], False),
        (["north", "pier", "wall gate", "up\nby"], True),
    ],
)
def test_whole_pieces_that_fit_together_are_joined(chunks, fails):
    case = Split(LINES, 16, 0)
    assert faults(case, chunks, packing="greedy") == ({("chunking.packed", "kept-apart")} if fails else set())
    assert faults(case, chunks) == set()


def test_the_levels_are_those_of_the_declared_separators():
    case, chunks = Split("a long first clause of words; x", 24, 0), ["a long first clause of", "words;", "x"]
    assert faults(case, chunks, packing="greedy") == {("chunking.packed", "kept-apart")}
    assert faults(case, chunks, packing="greedy", separators=["; ", " "]) == set()


@pytest.mark.parametrize(
    ("gap", "size", "fails"), [(" ", 8, False), (" ", 9, True), ("\n", 9, False), ("\n", 11, True)]
)
def test_in_tokens_only_a_clear_waste_fails(gap, size, fails):
    case = Split(f"a b{gap}c d", size, 0)
    assert bool(faults(case, ["a b", "c d"], packing="greedy", size_unit="token")) == fails


@pytest.mark.parametrize(
    ("case", "chunks", "kind"),
    [
        (Split("abcdef", 3, 1), ["abc", "def"], "in-a-word"),
        (Split("abcde", 3, 1), ["abc", "cde"], None),
        (Split("red ox by sea", 9, 4), ["red ox", "by sea"], "between-words"),
        (Split("red ox by sea", 9, 4), ["red ox", "ox by sea"], None),
        # The last word is longer than the overlap, the next word leaves no room, or a sentence ended.
        (Split("red ox by sea", 9, 1), ["red ox", "by sea"], None),
        (Split("red ox harbours", 9, 4), ["red ox", "harbours"], None),
        (Split("red ox. By sea", 9, 5), ["red ox.", "By sea"], None),
    ],
)
def test_an_overlap_is_wanted_where_there_is_room(case, chunks, kind):
    assert faults(case, chunks, overlap="some") == ({("chunking.overlap-used", kind)} if kind else set())
    assert faults(case, chunks) == set()
