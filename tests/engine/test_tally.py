"""Whatever share of its calls a subject evades, no check passes without a case that it judged in each situation."""

import itertools
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conformance.contracts.values import SubjectDied, Unavailable
from conformance.engine.judge import Tester
from conformance.engine.tally import Tally
from conformance.subjects import LoadedSubject

EVASIONS = {"refuses": ValueError, "drops": SubjectDied, "unavailable": Unavailable}


class Evasive:
    """It follows a script that says, call by call, whether to answer. So does each store that it opens."""

    def __init__(self, inner, script, answered):
        self.inner, self.script, self.answered = inner, script, answered

    def __getattr__(self, name):
        method = getattr(self.inner, name)

        def call(*args, **kwargs):
            if evasion := next(self.script):
                raise EVASIONS[evasion]("not now")
            result = method(*args, **kwargs)
            self.answered.append(name)
            return Evasive(result, self.script, self.answered) if name.startswith("open") else result

        return call


@cache
def bare(subject, suite):
    tester = LoadedSubject(subject, {}).tester(suite)
    return tester, [(case, tester.judge(case, 10)) for case in tester.suite.fixed(tester.caps, None).values()]


runs = st.tuples(st.sampled_from([None, None, *EVASIONS]), st.sampled_from([1, 2, 5, 20, 100, 1000]))
scripts = st.lists(runs, min_size=1, max_size=5).map(lambda runs: [what for what, count in runs for _ in range(count)])


@pytest.mark.parametrize(
    ("subject", "suite"),
    [
        ("mutant:counts-characters", "chunking"),
        ("mutant:digest-no-terminator", "digest"),
        ("mutant:memory-reads-by-prefix", "memory"),
    ],
)
@settings(max_examples=60, deadline=None, database=None, derandomize=True)
@given(script=scripts)
def test_no_check_passes_on_cases_that_were_evaded(subject, suite, script):
    tester, cases = bare(subject, suite)
    tally, calls, shown = Tally(), itertools.cycle(script), set()
    for case, honest in cases:
        answered = []
        judgement = Tester(tester.suite, tester.caps, Evasive(tester.subject, calls, answered)).judge(case, 10)
        tally.add(judgement)
        # What a case can show is known from the bare subject. A refusal of bad options is an answer too.
        if answered or honest.outcome == "refused":
            shown |= honest.situations | {None}
    assert tally.outcomes.total() == len(cases)
    failed = {check for check, _ in tally.failures}
    for check in tester.suite.checks:
        if check.id not in failed and tally.result(check, tester.caps).verdict == "PASS":
            assert shown >= {None, *check.needed(tester.caps)}, check.id
            assert tally.outcomes["unavailable"] <= len(cases) / 10
