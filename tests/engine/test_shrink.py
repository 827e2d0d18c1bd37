import math

from conformance.contracts.chunking import ChunkerCaps
from conformance.engine.shrink import shrink
from conformance.suites.chunking import SUITE
from conformance.suites.chunking.case import Split
from conformance.suites.learning.case import Recall, Record, Scope, Steps


def test_a_large_text_shrinks_to_its_cause():
    case = Split("word " * 50_000 + "\r\n" + "more " * 50_000, 512, 64)
    small = shrink(case, lambda case: "\r\n" in case.text and case.size > case.overlap, lambda _: (), math.inf)
    assert small == Split("\r\n", 1, 0)


def test_values_that_must_agree_shrink_together():
    def fails(case):
        return len(case.steps) == 2 and case.steps[0].profile_id == case.steps[1].profile_id != ""

    steps = Record(0, "text", "someone", Scope("profile"), (("k",),)), Recall("prompt", "someone")
    assert len(shrink(Steps(steps), fails, lambda _: (), math.inf).steps[1].profile_id) == 1


def test_a_fault_that_depends_on_where_the_cuts_fall_loses_the_windows_before_it():
    def fails(case):
        return case.size == 64 and case.text.find("!") % 64 == 1

    case, caps = Split("a" * 64 * 5 + "a!", 64, 0), ChunkerCaps()
    assert shrink(case, fails, lambda case: SUITE.simpler(case, caps), math.inf).text == "a!"
