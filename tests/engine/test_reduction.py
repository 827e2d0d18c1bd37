import itertools
import time

from conformance.engine.judge import Failure, Judgement, Tester
from conformance.engine.reduction import Reduction
from conformance.register import get_suite
from conformance.suites.chunking.case import Split

SUITE = get_suite("chunking")
FAILS, PASSES = Judgement((Failure("chunking.order", "violation", ""),)), Judgement()


def reduce(attempt, confirm):
    tester = Tester(SUITE, SUITE.capabilities({}))
    return Reduction(tester, FAILS.failures[0].fault, attempt, confirm, time.time() + 60).reduce(Split("a!b c d", 3, 0))


def sound(case):
    return FAILS if "!" in case.text else PASSES


def test_a_lucky_failure_does_not_cost_the_small_case():
    luck = iter([FAILS])
    small = reduce(lambda case: next(luck, None) or sound(case), sound)
    assert (small.case.text, small.reproduced) == ("!", True)


def test_a_case_that_fails_on_most_runs_is_kept_small_and_marked():
    runs = itertools.count(1)
    small = reduce(lambda case: sound(case) if next(runs) % 7 else PASSES, lambda case: PASSES)
    assert "!" in small.case.text
    assert (len(small.case.text) <= 2, small.reproduced) == (True, False)


def test_a_case_that_never_fails_again_is_not_reduced():
    assert reduce(lambda case: PASSES, lambda case: PASSES) is None


def test_shrinking_never_turns_sound_options_into_bad_ones():
    tried = []
    reduce(lambda case: tried.append(case) or sound(case), sound)
    assert tried
    assert all(0 <= case.overlap < case.size for case in tried)
