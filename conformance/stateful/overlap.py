"""Calls that overlap."""

import sys
import threading
from collections.abc import Callable

from conformance.engine.calling import event_loop


def at_once(work: Callable[[int], None], count: int, barrier: threading.Barrier | None = None) -> None:
    """Run `work(0)`, `work(1)` and so on in threads that start together, and raise the first error.

    Their calls to an asynchronous subject overlap as tasks of its one event loop. `barrier` is one for `count` threads,
    at which they may meet again; an error breaks it.
    """
    import asyncio

    start, errors = barrier or threading.Barrier(count), list[BaseException]()

    def run(index: int) -> None:
        try:
            start.wait()
            work(index)
        except BaseException as error:
            errors.append(error)  # before the abort, so that the cause comes first
            start.abort()

    async def serve() -> None:
        for thread in threads:
            thread.start()
        while any(thread.is_alive() for thread in threads):
            await asyncio.sleep(0.001)

    # Daemons, so that a deadlock ends with the case's time limit.
    threads = [threading.Thread(target=run, args=(index,), daemon=True) for index in range(count)]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)  # or a subject in Python would finish each call before the next thread runs
    try:
        event_loop().run_until_complete(serve())
    finally:
        sys.setswitchinterval(interval)
        start.abort()
    if errors:
        raise errors[0]
