"""The load step: several threads on one pool."""

import threading

from conformance.stateful.overlap import at_once
from conformance.suites.pool.case import Load
from conformance.suites.pool.handle import Handle
from conformance.suites.pool.trace import LoadResult


def run_load(pool: Handle, load: Load, step: int, held: int) -> LoadResult:
    result, holding = LoadResult(step, held, load.threads), 0
    lock, barrier = threading.Lock(), threading.Barrier(load.threads)

    def work(_: int) -> None:
        nonlocal holding
        for turn in range(load.rounds + 1):
            got, together = pool.reserve(), turn == 0
            # Counted after the reserve and before the release, so the count is never above the truth.
            with lock:
                holding += got
                result.granted += got and together
                result.peak = max(result.peak, holding)
            result.samples.append((pool.sample(f"during step {step}"), int(got)))
            if together:  # nobody releases until all have asked, so the number of grants is exact
                barrier.wait()
            if got:
                with lock:
                    holding -= 1
                pool.release()

    at_once(work, load.threads, barrier)
    return result
