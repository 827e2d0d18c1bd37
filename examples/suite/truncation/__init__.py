from hypothesis import strategies as st

from conformance import Capabilities, Suite, call, expect
from truncation import checks
from truncation.contract import History, Message, Truncator, Turn


class Truncation(Suite[History, list[Message], Capabilities]):
    name = "truncation"
    contract = Truncator
    case_type = History
    caps_type = Capabilities
    rules = (checks.order, checks.keeps, checks.tool_pairs, checks.budget)
    reference = "truncation.reference"
    mutants = "truncation.mutants"

    def strategy(self, caps):
        length = st.integers(1, 9)
        turn = st.builds(Turn, length, st.lists(st.tuples(length, length), max_size=2).map(tuple), length)
        return st.builds(History, st.lists(turn, max_size=5).map(tuple), st.integers(0, 80), st.integers(0, 9))

    def fixed(self, caps, fixtures):
        return {"tools": History((Turn(5, ((4, 9),)), Turn(3), Turn(4)), budget=20, system=6)}

    def run(self, subject, case, caps):
        return expect(call(subject.truncate, case.messages(), case.budget), list[Message], "truncate")

    def situations(self, case, kept, caps):
        if checks.size(case.messages()) > case.budget:
            yield checks.CUT
            yield from [checks.CUT_WITH_SYSTEM] * bool(case.system)
            yield from [checks.CUT_WITH_TOOLS] * any(turn.tools for turn in case.turns[:-1])

    def observe(self, case, kept, caps):
        return {"kept": [message.get("id") for message in kept]}


SUITE = Truncation()
