"""A library has several calls for one job. A step says which it uses, and all are held to the same model."""

from collections.abc import Callable

from conformance.engine.calling import Raised
from conformance.engine.options import judged, offered
from conformance.stateful.refusals import UNUSUAL
from conformance.stateful.trace import Departure, Trace
from conformance.suites.vectors.case import InCollection
from conformance.suites.vectors.client import Client


def through(client: Client, trace: Trace, step: InCollection, method: str, act: Callable[[], str]) -> str:
    """Gives the answer of `act`, during which the adapter serves `method` by the step's call."""
    store, calls = client.store, list[str]()
    if step.way and store.has("library_calls"):
        calls = store.ask("library_calls", step.collection, method, may_refuse=UNUSUAL)
    if not calls:
        return act()
    trace.situations.update(map(offered, calls))
    client.chosen[method] = call = calls[(step.way - 1) % len(calls)]
    store.ask("use_library_call", method, call)
    try:
        answer = act()
    except Departure as departure:
        departure.args = (f"through {call}: {departure}",)
        raise
    except Raised as error:
        error.args = (f"{error}, through {call}",)
        raise
    finally:
        del client.chosen[method]
        store.ask("use_library_call", method, "")
    if "failing" in call or not answer.startswith("refused"):
        trace.situations.add(judged(call))
    return answer
