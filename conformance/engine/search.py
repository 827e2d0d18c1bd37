"""Generate cases with Hypothesis until one shows a fault that is new, and let Hypothesis shrink that one."""

import gc
import itertools
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from conformance.contracts.values import JsonObject, Unavailable, Value
from conformance.engine.judge import Fault, Judgement, Tester

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

# Hypothesis removes whole parts of a case quickly. Past that, the pass over the JSON is several times cheaper.
SHRINK_CALLS = 150
SHRINK_SECONDS = 1.0


class Search(Value):
    suite: str
    seed: int
    examples: int
    timeout: float
    # The checks whose failures are looked for, and the faults that need not be found again.
    wanted: frozenset[str]
    found: frozenset[Fault]
    # By `time.time()`, which both processes share.
    deadline: float | None = None
    shrink: bool = True
    # The scale from which the subject is known to need too long.
    too_slow: float | None = None
    # The habits to watch, and the capabilities to assume.
    habits: tuple[str, ...] = ()
    assumed: JsonObject = {}
    # The cases depend on the seed alone: not on the subject's source, nor on which of them fail.
    repeatable: bool = False


class _Stop(BaseException):
    """Hypothesis has no time budget; it lets only a BaseException through."""


class _Fails(Exception):
    pass


def cases(tester: Tester) -> "SearchStrategy[Value]":
    """Up to three options leave their defaults at once, so that pairs meet and most cases stay near the usual."""
    from hypothesis import strategies as st

    strategy = cache(tester.suite.strategy)
    others = {name: values[1:] for name, values in tester.space.items() if values[1:]}
    if not (others and tester.suite.takes_options):
        return tester.suite.strategy(tester.caps)
    counts, names = st.sampled_from((0, 0, 1, 1, 2, 2, 3)), st.sampled_from(list(others))
    values = {name: st.sampled_from(each) for name, each in others.items()}

    @st.composite
    def varied(draw: st.DrawFn) -> Any:
        options, caps = JsonObject(), tester.caps
        for name in [draw(names) for _ in range(draw(counts))]:
            more = options | {name: draw(values[name])}
            # A library may take two values only apart. One that it never takes shows as unavailable.
            options = options or more
            with suppress(Unavailable):
                options, caps = more, tester.with_options(more).caps
        return replace(draw(strategy(caps)), options=options)

    return varied()


def search(strategy: "SearchStrategy[Value]", order: Search, judge: Callable[[Value, bool], Judgement | None]) -> None:
    """`judge(case, generated)` reports each case; `generated` is false for the attempts at shrinking."""
    from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings
    from hypothesis.errors import Flaky

    from conformance.engine.backend import BACKEND

    if not gc.get_freeze_count():
        gc.freeze()  # so that no collection walks through all that was imported
    calls = itertools.count()
    target: Fault | None = None
    calls_left, deadline = SHRINK_CALLS if order.shrink else 0, order.deadline or float("inf")

    @seed(order.seed)
    @settings(
        settings.get_profile("default"),
        max_examples=order.examples + 1,
        backend=BACKEND,
        database=None,
        deadline=None,
        derandomize=False,
        phases=(Phase.generate, Phase.shrink),
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    @given(strategy)
    def probe(case: Value) -> None:
        nonlocal target, calls_left, deadline
        if not next(calls):
            return  # the simplest case, with which Hypothesis would begin every search
        if time.time() > deadline or (target and not calls_left):
            raise _Stop
        if (judgement := judge(case, target is None)) is None:
            return
        if judgement.hung:
            raise _Stop  # each attempt would cost a timeout; the supervisor knows a cheaper way
        if order.repeatable:
            return
        if target is not None:
            calls_left -= 1
        elif new := [f.fault for f in judgement.failures if f.check in order.wanted and f.fault not in order.found]:
            target, deadline = new[0], min(deadline, time.time() + SHRINK_SECONDS)
        if target and judgement.failure(target):
            raise _Fails

    with suppress(_Stop, _Fails, Flaky):
        probe()
