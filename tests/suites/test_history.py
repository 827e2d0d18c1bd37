import asyncio
import json
import sys
from types import SimpleNamespace

import pytest

from conformance.contracts.history import HistoryCaps
from conformance.engine.errors import StoreInUse, UsageError
from conformance.engine.judge import Tester
from conformance.reference.history import History
from conformance.subjects.python import adapt
from conformance.suites.history import SUITE
from conformance.suites.history.case import Append, Steps

FIXED = SUITE.fixed(HistoryCaps(), None)
SMALL = [name for name, case in FIXED.items() if case.size < 100 and name != "long-text"]


def failures(store, names=SMALL, **declared):
    tester = Tester(SUITE, HistoryCaps(**declared), SimpleNamespace(open_history=store))
    judged = (tester.judge(FIXED[name], 20, observe=True) for name in names)
    return {(each.check.partition(".")[2], each.kind): each.message for one in judged for each in one.failures}


class Least:
    def __init__(self):
        self.rows = []

    def append(self, session, messages):
        self.rows += [(session, each) for each in messages]

    def read(self, session):
        more = {"id": 7, "name": None, "tool_calls": None}
        return (more | message for name, message in self.rows if name == session)


class Picky(Least):
    def append(self, session, messages):
        for message in messages:
            if (
                not session.replace("-", "").replace("_", "").isalnum()
                or isinstance(message["content"], list)
                or "\0" in (message["content"] or "")
            ):
                raise ValueError("not here")
            super().append(session, [message])


class Waiting(Least):
    async def append(self, session, messages):
        for message in messages:
            await asyncio.sleep(0)
            super().append(session, [message])


@pytest.mark.parametrize("store", [Least, Picky, Waiting])
def test_lawful_stores_unlike_the_reference_pass(store):
    assert failures(store) == {}


class Trims(History):
    def held(self, session):
        return super().held(session.strip())


class Respells(History):
    def encode(self, message):
        return super().encode(message | {"content": message["content"] or ""})


class Unlocked(Least):
    async def append(self, session, messages):
        rows = self.rows
        await asyncio.sleep(0)
        self.rows = rows + [(session, each) for each in messages]


class Optimistic(Least):
    async def append(self, session, messages):
        count = len(self.rows)
        await asyncio.sleep(0)
        if count != len(self.rows):
            raise RuntimeError("stale")
        super().append(session, messages)


@pytest.mark.parametrize(
    ("store", "case", "key", "value"),
    [
        (Trims, "near-names", "ids", "trimmed"),
        (Respells, "tools", "form", "equivalent"),
        (Unlocked, "overlap", "tasks", False),
        (Optimistic, "overlap", "conflicts", "refused"),
    ],
)
def test_a_failure_names_the_capability_that_makes_it_lawful(store, case, key, value):
    [message] = failures(store, [case]).values()
    assert message.endswith(f"declare --cap {key}={str(value).lower()}")
    assert failures(store, **{key: value}) == {}


def test_a_store_may_not_refuse_tool_calls():
    class NoTools(Least):
        def append(self, session, messages):
            if any("tool_calls" in each for each in messages):
                raise ValueError("no tools")
            super().append(session, messages)

    assert list(failures(NoTools, ["tools"])) == [("no-crash", "raises-ValueError")]


def test_a_file_that_a_refused_write_leaves_broken_is_blamed_on_the_refusal(tmp_path):
    class Rewrites(Least):
        def append(self, session, messages):
            rows = [*self.read(session), *messages]
            with (tmp_path / "file").open("w") as file:
                self.rows = True
                json.dump(rows, file)

        def read(self, session):
            return json.loads((tmp_path / "file").read_text()) if self.rows else []

    assert list(failures(Rewrites, ["bytes"], scratch=True)) == [("refusal", "unreadable")]


def test_a_fault_that_reading_would_hide_is_found():
    class FlushesOnRead(History):
        waiting = ()

        def append(self, session, messages):
            self.waiting += ((session, messages),)

        def read(self, session):
            for write in vars(self).pop("waiting", ()):
                super().append(*write)
            return super().read(session)

        def reopen(self):
            self.waiting = ()
            super().reopen()

    assert failures(FlushesOnRead, ["two-sessions"]) == {} != failures(FlushesOnRead, ["unwatched"])


def test_such_a_fault_is_not_hidden_by_one_that_reading_shows():
    class Forgetful(History):
        unread = False

        def append(self, session, messages):
            if not messages:
                raise ValueError("no values")
            super().append(session, [] if self.unread else messages)
            self.unread = True

        def read(self, session):
            self.unread = False
            return super().read(session)

    write = SUITE.probe("a").steps[0]
    case = Steps((Append(session="a"), write, write), unwatched=True)
    trace = SUITE.run(SimpleNamespace(open_history=Forgetful), case, HistoryCaps())
    assert trace.departures.keys() == {"history.no-change", "history.keeps"}


def test_a_store_that_outlives_a_case_is_used_only_as_scratch():
    shared = History()
    store = SimpleNamespace(append=shared.append, read=shared.read, pop=shared.pop, clear=shared.clear)
    with pytest.raises(StoreInUse, match="scratch=true"):
        SUITE.run(SimpleNamespace(open_history=lambda: store), FIXED["tools"], HistoryCaps())
    assert failures(lambda: store, ["tools", "two-sessions", "tools"], scratch=True) == {}
    assert not any(shared.sessions.values())


def test_a_store_in_place_of_its_opener_is_told_what_to_name():
    with pytest.raises(UsageError, match=r"name a function open_history\(\)"):
        adapt(Least, "mine")


def test_the_reference_keeps_a_file_and_survives_half_a_line(tmp_path):
    hello = {"role": "user", "content": "hello"}
    for count in (1, 2):
        store = History(path := tmp_path / "history.jsonl")
        store.append("a", [hello])
        assert store.read("a") == [hello] * count
        store.close()
        path.write_bytes(path.read_bytes() + b'["a", 0, ')


@pytest.mark.integration
def test_every_method_works_on_stdio(kit):
    served = f"cmd:{sys.executable} -m conformance serve --subject reference"
    ran = kit.quick("history", "--strict", "--subject", served)
    assert ran.status == 0, ran.out
    assert {f"history.{rule}" for rule in ("last", "pop", "replace", "clear", "persistence")} <= ran.having("PASS")


def test_a_pass_says_which_checks_lacked_a_method(kit):
    kit.write(
        "mine.py",
        """
        from types import SimpleNamespace
        from conformance.reference import history
        def open_history():
            store = history.open_history()
            return SimpleNamespace(append=store.append, read=store.read, last=store.last, clear=store.clear)
        """,
    )
    ran = kit.quick("--subject", "py:mine.py")
    assert ran.status == 0
    assert "for lack of a method: pop; replace; persistence (reopen)\n" in ran.out
