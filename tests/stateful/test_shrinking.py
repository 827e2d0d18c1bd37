import math

import pytest

from conformance.engine import codec
from conformance.engine.shrink import shrink
from conformance.register import get_suite

STEPS = {"history": {"op": "clear"}, "memory": {"op": "clear"}, "vectors": {"op": "clear"}}


def shrunk(name, owners, fails):
    suite = get_suite(name)
    case = codec.decode({"steps": [STEPS[name] | {suite.owner: each} for each in owners]}, suite.case_type, "case")

    def owners_of(case):
        return [getattr(step, suite.owner) for step in case.steps]

    def still_fails(case):
        return len(case.steps) == 2 and fails(*owners_of(case))

    return owners_of(shrink(case, still_fails, lambda case: suite.simpler(case, suite.caps_type()), math.inf))


@pytest.mark.parametrize("name", STEPS)
def test_a_long_name_gets_shorter_in_all_steps_at_once(name):
    assert len(shrunk(name, ["word " * 300] * 2, str.__eq__)[0]) <= len("docs")


@pytest.mark.parametrize("name", STEPS)
def test_long_names_that_share_their_start_go_on_sharing_it(name):
    def cut_alike(one, other):
        return one != other and one[:20] == other[:20]

    assert max(map(len, shrunk(name, ["word " * 300 + end for end in "ab"], cut_alike))) <= 25
