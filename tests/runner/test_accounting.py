"""A check passes only on cases that it judged."""

import errno

import pytest

from conformance.contracts.chunking import ChunkerCaps
from conformance.engine.judge import Tester
from conformance.suites.chunking import SUITE
from conformance.suites.chunking.case import Split

NO_OVERLAP = "if 0 < overlap < size: raise ValueError('no overlap here')"


def test_a_programming_error_on_sound_options_is_a_crash(kit):
    ran = kit.quick(*kit.chunker("if 0 < overlap < size: range(0, 9, size - overlap / 1)"), "--strict")
    assert (ran.status, ran.having("FAIL")) == (1, {"chunking.no-crash"})
    suite = ran.report["suites"][0]
    judged = suite["cases"] - suite["refused"] - suite["crashed"]
    assert f"({judged} judged, {suite['refused']} refused, {suite['crashed']} crashed)" in ran.out


def test_a_feature_that_was_always_refused_is_unproven_until_it_is_disclaimed(kit):
    mine = kit.chunker(NO_OVERLAP)
    ran = kit.quick(*mine, "--cap", "options=some")
    assert ran.status == 3
    assert "declare --cap overlap=none" in ran.check("chunking.overlap-bound")["message"]
    assert kit.quick(*mine, "--cap", "overlap=none", "-k", "overlap-bound").status == 0


@pytest.mark.parametrize("error", ["Unavailable", "ValueError"])
def test_a_subject_that_stops_answering_does_not_pass(kit, error):
    kit.chunker(f"if len(calls) >= 40: raise {error}('the server is gone')")
    ran = kit.quick("--subject", "cmd:conformance serve --subject py:mine.py:split", "-k", "size-bound")
    assert (ran.status, ran.having("FAIL")) == (3, set())
    assert "stopped answering" in ran.out
    assert "the server is gone" in ran.out


def test_a_crash_that_k_leaves_out_is_not_a_pass(kit):
    ran = kit.quick(*kit.chunker("text.encode('ascii')"), "-k", "size-bound")
    assert ran.status == 3
    assert "failed chunking.no-crash, so no selected check judged them; add it to -k" in ran.out


def test_a_budget_that_went_on_loading_is_not_a_pass(kit):
    ran = kit.quick(*kit.chunker(), "--budget", "1ms")
    assert ran.status == 3
    assert "no generated case was judged before the budget ended; raise --budget" in ran.out


def test_a_silenced_check_names_the_failure_that_came_first(kit):
    ran = kit.quick(*kit.chunker(ending="return [chunk + '¤' for chunk in chunks]"), "-k", "no-loss")
    assert ran.check("chunking.no-loss")["message"].startswith("not checked: chunking.verbatim failed first on every")


def test_a_slow_import_in_the_first_call_is_not_interrupted_and_then_reused(kit):
    kit.write("heavy.py", "import sys, time\nassert not hasattr(sys, 'half')\nsys.half = 1\ntime.sleep(0.8)")
    kit.write("case.json", '{"suite": "chunking", "input": {"text": "ab", "size": 0, "overlap": 0}}')
    mine = (*kit.chunker("import heavy"), "--timeout", "400ms", "--strict")
    assert kit("replay", "case.json", *mine).status == 0
    assert kit.quick(*mine).status == 0


def judged(split):
    return Tester(SUITE, ChunkerCaps(), type("Subject", (), {"split": staticmethod(split)})).judge(
        Split("abc", 2, 0), 5
    )


def test_an_array_of_spans_is_a_list_of_spans():
    import numpy

    judgement = judged(lambda *_: numpy.array([[0, 2], [2, 3]]))
    assert (judgement.outcome, judgement.failures) == ("judged", ())


def test_a_full_disk_is_nobodys_fault():
    def split(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    judgement = judged(split)
    assert (judgement.outcome, judgement.kit_fault) == ("unavailable", None)
    assert "the disk is full" in judgement.unavailable


@pytest.mark.parametrize("down", ["True", "len(calls) > 300 and text != calls[299]"])
def test_a_subject_that_is_gone_does_not_use_up_the_budget(kit, down):
    """The second still answers the last case that it took, as a store does with one that needs no server."""
    mine = kit.chunker(f'if {down}: raise Unavailable("the server is down")')
    ran = kit("run", *mine, "--budget=60s", "--jobs=1", "--seed=1", "-k", "no-loss")
    assert (ran.status, ran.having("FAIL")) == (3, set())
    assert ran.report["suites"][0]["cases"] < 2000
