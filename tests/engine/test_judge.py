import signal
import time
from contextlib import suppress
from types import SimpleNamespace

import pytest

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


class SlowToGo:
    def __del__(self):
        time.sleep(20)


def catch_all():
    with suppress(BaseException):
        time.sleep(20)


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("lose_the_alarm", [SlowToGo, catch_all])
def test_a_hang_is_stopped_though_the_first_alarm_is_lost(lose_the_alarm):
    reached = []

    def split(text, size, overlap):
        lose_the_alarm()
        reached.append("the hang")
        time.sleep(20)
        reached.append("its end")

    assert Tester(SUITE, ChunkerCaps(), SimpleNamespace(split=split)).judge(Split("ab", 4, 0), 0.3).hung
    assert reached == ["the hang"]
    assert signal.getitimer(signal.ITIMER_REAL) == (0, 0)
