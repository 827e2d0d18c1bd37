from hypothesis import strategies as st

from conformance import Capabilities, Suite, call, expect
from fusion import checks
from fusion.contract import Fuser, Rankings


class Fusion(Suite[Rankings, list[str], Capabilities]):
    name = "fusion"
    contract = Fuser
    case_type = Rankings
    caps_type = Capabilities
    rules = (checks.members, checks.length, checks.unanimous)
    reference = "fusion.reference"
    mutants = "fusion.mutants"

    def strategy(self, caps):
        ranking = st.lists(st.sampled_from("abcdefgh"), unique=True).map(tuple)
        return st.builds(Rankings, st.lists(ranking, max_size=4).map(tuple), st.integers(0, 9))

    def fixed(self, caps, fixtures):
        return {"words-and-vectors": Rankings((("a", "b", "c"), ("b", "d")), limit=3)}

    def run(self, subject, case, caps):
        return expect(call(subject.fuse, [list(ids) for ids in case.lists], case.limit), list[str], "fuse")

    def situations(self, case, fused, caps):
        count = len(checks.candidates(case))
        yield from [checks.SHARED] * (count < sum(map(len, case.lists)))
        yield from [checks.CUT] * (count > case.limit)

    def observe(self, case, fused, caps):
        return {"fused": fused}


SUITE = Fusion()
