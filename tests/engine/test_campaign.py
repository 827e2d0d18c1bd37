"""Slow, random and hanging subjects, and a budget that ends in the middle of a case."""

import json

import pytest

pytestmark = pytest.mark.integration

CHUNKER = """
    import random, time
    def split(text, size, overlap):
        if not 0 <= overlap < size:
            raise ValueError
        {misdeed}
        return [text[at : at + size] for at in range(0, max(1, len(text) - overlap), size - overlap) if text]
"""


def replay_long_text(kit, misdeed):
    kit.write("mine.py", CHUNKER.format(misdeed=misdeed))
    kit.write("case.json", json.dumps({"suite": "chunking", "input": {"text": "ab " * 8000, "size": 64, "overlap": 0}}))
    return kit("replay", "case.json", "--subject", "py:mine.py:split", "--timeout", "800ms")


def test_a_timeout_that_slow_growth_explains_is_no_failure(kit):
    ran = replay_long_text(kit, "time.sleep((len(text) / 24_000) ** 2)")
    assert (ran.status, ran.having("FAIL")) == (3, set())
    assert "very slow on them" in ran.out


def test_a_hang_that_only_a_long_text_causes_is_a_failure(kit):
    ran = replay_long_text(kit, "time.sleep(0.02 if len(text) < 2**14 else 60)")
    assert ran.having("FAIL") == {"chunking.terminates"}


def test_a_slow_first_call_does_not_excuse_a_hang(kit):
    ran = replay_long_text(
        kit, "time.sleep(60 if len(text) > 2**14 else 0.3 * (not split.__dict__)); split.loaded = True"
    )
    assert ran.having("FAIL") == {"chunking.terminates"}


def test_findings_outlive_a_subject_that_cannot_be_started_again(kit):
    kit.write("mine.py", CHUNKER.format(misdeed="size += 1") + "    open('lock', 'x')\n")
    ran = kit.quick("--subject", "py:mine.py:split")
    assert "chunking.size-bound" in ran.having("FAIL")
    assert "the run ended early" in ran.report["suites"][0]["unproven"][0]


def test_a_budget_that_ends_during_a_hang_is_no_pass(kit):
    kit.write("mine.py", CHUNKER.format(misdeed='while "\\x85" in text: time.sleep(1)'))
    ran = kit.quick("--subject", "py:mine.py:split", "--budget", "5s", "--timeout", "1h")
    assert (ran.status, ran.having("FAIL")) == (3, set())
    assert "when the budget ended" in ran.out


def test_a_fault_that_shows_on_some_calls_only_is_still_shrunk(kit):
    kit.write("mine.py", CHUNKER.format(misdeed='if "\\x85" in text and random.SystemRandom().random() < 0.6: 1 / 0'))
    ran = kit.quick("--subject", "py:mine.py:split")
    assert len(ran.case("chunking.no-crash")["text"]) <= 4
