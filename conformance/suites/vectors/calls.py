"""A library has several calls for one job. A step says which it uses, and all are held to the same model."""

from collections.abc import Callable, Sequence

from conformance.engine.calling import Raised
from conformance.engine.options import judged, offered
from conformance.stateful.refusals import UNUSUAL
from conformance.stateful.trace import Departure, Trace
from conformance.suites.vectors.case import InCollection
from conformance.suites.vectors.client import FAILING, Client


def through(client: Client, trace: Trace, step: InCollection, jobs: Sequence[str], act: Callable[[], str]) -> str:
    """Gives the answer of `act`, during which the adapter does the first of `jobs` by the step's call.

    The other jobs are special cases of it that the step happens to be, for which a library may have more calls.
    """
    store, job, calls = client.store, jobs[0], list[str]()
    if step.way and store.has("library_calls"):
        for each in jobs:
            calls += store.ask("library_calls", step.collection, each, may_refuse=UNUSUAL)
    if not calls:
        return act()
    trace.situations.update(map(offered, calls))
    client.chosen[job] = call = calls[(step.way - 1) % len(calls)]
    store.ask("use_library_call", job, call)
    try:
        answer = act()
    except Departure as departure:
        departure.args = (f"through {call}: {departure}",)
        raise
    except Raised as error:
        error.args = (f"{error}, through {call}",)
        raise
    finally:
        del client.chosen[job]
        store.ask("use_library_call", job, "")
    if FAILING in call or not answer.startswith("refused"):
        trace.situations.add(judged(call))
    return answer
