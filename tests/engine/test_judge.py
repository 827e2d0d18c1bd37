from conformance.contracts.chunking import ChunkerCaps
from conformance.engine.check import check
from conformance.engine.judge import Tester
from conformance.suites.chunking import SUITE, Chunking
from conformance.suites.chunking.case import Split


class Lossy:
    def split(self, text, size, overlap):
        return ["?"]


def test_a_check_whose_precondition_failed_stays_quiet():
    judgement = Tester(SUITE, ChunkerCaps(), Lossy()).judge(Split("ab", 4, 0), 5)
    assert [failure.check for failure in judgement.failures] == ["chunking.verbatim"]
    assert "chunking.no-loss" not in judgement.passed
    assert "chunking.size-bound" in judgement.passed


def test_a_fault_in_a_check_is_not_blamed_on_the_subject():
    class Broken(Chunking):
        rules = (check("chunking.broken")(lambda case, trace, caps: 1 / 0),)

    judgement = Tester(Broken(), ChunkerCaps(), Lossy()).judge(Split("ab", 4, 0), 5)
    assert not judgement.failures
    assert "ZeroDivisionError" in judgement.kit_fault
