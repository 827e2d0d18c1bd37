"""A library's other calls, and metadata that is not flat."""

from functools import partial
from types import SimpleNamespace

import pytest

from conformance.engine.judge import Tester as Judge
from conformance.engine.options import judged
from conformance.reference.vectors import Store
from conformance.suites.vectors import SUITE
from conformance.suites.vectors.case import NESTED, Clear, Delete, Filter, Get, History, Item, Search, Upsert, Where
from conformance.suites.vectors.mutants.calls import ClearKeepsTheIndex, WithCall
from conformance.suites.vectors.mutants.writes import GivesItsOwnList, KeepsTheCallersList, Nesting

ONE = Upsert((Item("a"),))


def judgement(kind, *steps, **declared):
    caps = SUITE.capabilities({"scratch": True, **declared})
    found = Judge(SUITE, caps, SimpleNamespace(open_vectors=partial(kind, caps=caps))).judge(History(steps), 60)
    assert not found.kit_fault, found.kit_fault
    return found


def faults(*args, **declared):
    return [(each.check.removeprefix("vectors."), each.kind) for each in judgement(*args, **declared).failures]


@pytest.mark.parametrize(
    ("job", "method", "step"),
    [
        ("write", "upsert", Upsert((Item("b"),), way=1)),
        ("insert", "upsert", Upsert((Item("b", metadata={"n": 1}),), way=1)),
        ("overwrite", "upsert", Upsert((Item("a"),), way=1)),
        ("get", "get", Get(("a",), way=1)),
        ("delete", "delete", Delete(("a",), way=1)),
        ("clear", "delete", Clear(way=1)),
        ("search", "search", Search(way=1)),
        ("search", "search", Search(where=Where("eq", "tenant", "a"), way=1)),
        ("select", "select", Filter(Where("eq", "tenant", "a"), way=1)),
    ],
)
@pytest.mark.parametrize("error", [RuntimeError, NotImplementedError])
def test_a_call_that_always_raises_fails_unless_it_says_that_it_is_not_implemented(job, method, step, error):
    def raising(self, *args):
        if self.chosen:
            raise error("no")
        return getattr(Store, method)(self, *args)

    found = judgement(type("Raising", (WithCall,), {"job": job, method: raising}), ONE, step)
    assert [WithCall.name in each.message for each in found.failures] == [True] * (error is RuntimeError)
    assert error is RuntimeError or judged(WithCall.name) not in found.situations


@pytest.mark.parametrize("scratch", [True, False])
def test_a_call_that_deletes_without_ids_is_made_only_in_a_scratch_store(scratch):
    found = faults(ClearKeepsTheIndex, ONE, Clear(way=1), Search(), scratch=scratch)
    assert found == [("deletes", "still-found")] * scratch


def nested(value):
    return Upsert((Item("a", nested=(value,)),))


@pytest.mark.parametrize("upsert", ["replace", "merge"])
def test_a_null_must_come_back_unless_it_removes_the_key_in_a_merge(upsert):
    class DropsNull(Nesting):
        def write(self, collection, row):
            super().write(collection, row)
            del self.rows(collection)[row["id"]]["metadata"][NESTED]

    assert faults(DropsNull, nested(None), upsert=upsert) == [("read-back", "nested-value")] * (upsert == "replace")
    assert faults(DropsNull, nested([]), upsert=upsert) == [("read-back", "nested-value")]


def test_a_store_that_trips_over_a_list_has_refused_it():
    class Indexing(Nesting):
        def checked(self, record):
            hash(tuple(record["metadata"].values()))
            return super().checked(record)

    assert not faults(Indexing, ONE, nested(["a"]), Search())


@pytest.mark.parametrize(("kind", "side"), [(KeepsTheCallersList, "argument"), (GivesItsOwnList, "reply")])
@pytest.mark.parametrize("value", [["a"], {"a": {"b": 1}}])
def test_a_shared_value_is_one_warning_and_the_case_goes_on(kind, side, value):
    assert faults(kind, nested(value), Search(), Get(("a",))) == [("own-copies", side)]
