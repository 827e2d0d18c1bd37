"""A race that passes once is not fixed."""

import json

import pytest

from conformance.contracts.history import HistoryCaps
from conformance.engine import codec
from conformance.register import get_suite

RACE = {"steps": [{"op": "race", "session": "a"}]}
# In place of chance, only one store in nine loses a message.
SELDOM = """
import asyncio, itertools
opened = itertools.count(1)

class open_history:
    def __init__(self):
        self.rows, self.unlucky = [], next(opened) % 9 == 0
    async def append(self, session, messages):
        rows = self.rows
        await asyncio.sleep(0)
        self.rows = (rows if self.unlucky else self.rows) + [(session, each) for each in messages]
    async def read(self, session):
        return [message for name, message in self.rows if name == session]
    async def close(self):
        pass
    def library_calls(self, method):
        return []
"""


@pytest.mark.parametrize(("source", "outcome"), [(SELDOM, "still failing"), (SELDOM.replace("% 9", ""), "fixed")])
def test_replay_repeats_a_race(kit, source, outcome):
    kit.write("mine.py", source)
    kit.write("case.json", json.dumps({"suite": "history", "check": "history.overlap", "input": RACE}))
    ran = kit("replay", "case.json", "--subject", "py:mine.py")
    assert f"case.json: {outcome}" in ran.report["notes"]


def test_a_script_repeats_a_race():
    suite = get_suite("history")
    script = suite.script(codec.decode(RACE, suite.case_type, "case"), "history.overlap", HistoryCaps())
    with pytest.raises(AssertionError, match="it has 1 messages, not 2"):
        exec(SELDOM + script, {})
    exec(SELDOM.replace("% 9", "") + script, {})


@pytest.mark.parametrize(("name", "op"), [("history", "race"), ("vectors", "race"), ("pool", "load")])
def test_each_suite_knows_its_races(name, op):
    suite = get_suite(name)
    cases = suite.fixed(suite.capabilities(dict(suite.reference_capabilities.get("", {}))), None).values()
    overlap = [op in (step["op"] for step in codec.encode(case).get("steps", ())) for case in cases]
    assert list(map(suite.is_race, cases)) == overlap
    assert set(overlap) == {True, False}
