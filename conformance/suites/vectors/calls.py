"""A library has several calls for one job. A step says which it uses, and all are held to the same model."""

from collections.abc import Callable, Sequence

from conformance.engine.calling import Raised
from conformance.engine.options import judged, offered
from conformance.stateful.refusals import UNUSUAL
from conformance.stateful.trace import Departure, Trace
from conformance.suites.vectors import checks
from conformance.suites.vectors.case import InCollection
from conformance.suites.vectors.client import FAILING, Client


def through(client: Client, trace: Trace, step: InCollection, jobs: Sequence[str], act: Callable[[], str]) -> str:
    """Gives the answer of `act`, during which the adapter does the first of `jobs` by the step's call.

    The other jobs are special cases of it that the step happens to be, for which a library may have more calls.
    """
    calls = _calls(client, trace, step, jobs) if step.way else []
    return _using(client, trace, jobs[0], calls[(step.way - 1) % len(calls)], act) if calls else act()


def rewrite(client: Client, trace: Trace, step: InCollection, write: Callable[[], str]) -> None:
    """Repeats a write that was taken, by each of the library's calls for updates."""
    for call in _calls(client, trace, step, ["rewrite"]):
        _using(client, trace, "write", call, write)
        if client.write_refusal:
            words = f"{call} raised {client.write_refusal}, for records that the usual write had just taken"
            raise Departure(checks.accepts, "update", words)


def _calls(client: Client, trace: Trace, step: InCollection, jobs: Sequence[str]) -> list[str]:
    calls: list[str] = []
    for job in jobs if client.has("library_calls") else ():
        calls += client.store.ask("library_calls", step.collection, job, may_refuse=UNUSUAL)
    trace.situations.update(map(offered, calls))
    return calls


def _using(client: Client, trace: Trace, job: str, call: str, act: Callable[[], str]) -> str:
    store, client.chosen[job] = client.store, call
    store.ask("use_library_call", job, call)
    try:
        answer = act()
    except Departure as departure:
        trace.situations.add(judged(call))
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
