"""What the base does for a model that knows nothing of reopening, rebuilding or threads."""

import asyncio
from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from conformance import Departure, Model, at_once, rule
from conformance.stateful.store import Store

KEEPS, PERSISTS = rule("lists.keeps", "It keeps."), rule("lists.persists", "It persists.")


class Lists(Model):
    def look(self):
        return {"all": self.store.items(str, "read")}

    def label(self, number, step):
        return step

    def do(self, number, step):
        if step == "reopen":
            return self.reopen(PERSISTS)
        self.store.ask("add", step)
        if self.look()["all"][:1] != ("a",):
            raise Departure(KEEPS, "lost", "the first is gone")
        return "done"


def model(*steps, **more):
    held = []
    store = SimpleNamespace(read=lambda: iter(held), add=held.append, reopen=held.clear, **more)
    return Lists(Store(lambda: store), SimpleNamespace(steps=steps), None)


def test_what_a_reopen_changed_is_not_blamed_on_the_next_step():
    [departure] = model().play(["a", "reopen", "b"]).trace.departures.values()
    assert (departure.rule, str(departure)) == (PERSISTS, 'after reopen, "all" holds [], not ["a"] as before')


@pytest.mark.parametrize(("steps", "differs"), [(["a", "b"], False), (["a"], True)])
def test_an_edited_store_is_compared_with_one_built_afresh(steps, differs):
    edited = model().play(["a", "b"])
    edited.compare(KEEPS, edited.look(), lambda case: nullcontext(model(*case)), steps)
    assert bool(edited.trace.departures) == differs


def test_calls_to_an_asynchronous_store_overlap_as_tasks():
    barrier, met = asyncio.Barrier(3), []

    async def meet():
        met.append(await asyncio.wait_for(barrier.wait(), 60))

    store = model(meet=meet).store
    at_once(lambda index: store.ask("meet"), 3)
    assert sorted(met) == [0, 1, 2]


@pytest.mark.parametrize("method", ["reopen", "second_client"])
def test_a_reopening_that_gives_a_new_store_is_judged_by_that_store(method):
    closed = []

    def opened():
        held = []
        return SimpleNamespace(read=held.copy, add=held.append, close=lambda: closed.append(held), **{method: opened})

    with Store(opened) as store:
        assert Lists(store, None, None).play(["a", "reopen"]).trace.departures.keys() == {PERSISTS.id}
    assert closed == [[], *[["a"]] * (method == "second_client")]
