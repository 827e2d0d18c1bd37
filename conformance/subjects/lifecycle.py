"""Subjects that are set up and torn down: what a factory gives may be a generator or a context manager."""

import atexit
import functools
import inspect
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, asynccontextmanager, contextmanager
from dataclasses import replace
from typing import Any

from conformance.contracts.values import SubjectDied, Unavailable
from conformance.engine.calling import Raised, call
from conformance.engine.errors import UsageError
from conformance.subjects.subject import Subject


def has_life_cycle(made: object) -> bool:
    manager = any(hasattr(type(made), method) for method in ("__enter__", "__aenter__"))
    return manager or inspect.isgenerator(made) or inspect.isasyncgen(made)


@functools.cache
def event_loop() -> Any:
    import asyncio

    return asyncio.new_event_loop()


def wait_for(function: Any, *args: Any) -> Any:
    reply = function(*args)
    return event_loop().run_until_complete(reply) if inspect.isawaitable(reply) else reply


def at_exit(*teardown: Any) -> None:
    atexit.register(*teardown)
    # Python waits for threads before it calls `atexit`, and a server's thread may end only in the teardown.
    vars(threading)["_register_atexit"](atexit._run_exitfuncs)


def set_up(made: Any, run: Any = wait_for, later: Any = at_exit) -> Any:
    """Enter a generator or a context manager, sync or async, and leave it later. The defaults are for scripts."""
    manager: Any = made
    if inspect.isgenerator(made) or inspect.isasyncgen(made):
        wrap: Any = contextmanager if inspect.isgenerator(made) else asynccontextmanager
        manager = wrap(lambda: made)()
    sync = hasattr(manager, "__enter__")
    value = run(manager.__enter__ if sync else manager.__aenter__)
    later(run, manager.__exit__ if sync else manager.__aexit__, None, None, None)
    return value


def started(made: object, label: str, to_subject: Callable[[Any], Subject]) -> Subject:
    """Set `made` up. The subject's `close` tears it down; so does a failure to make a subject of it."""
    teardown = ExitStack()
    try:
        try:
            target = set_up(made, call, teardown.callback)
        except (Raised, SubjectDied, Unavailable) as error:
            raise UsageError(f"{label}: its setup failed: {error}") from None
        subject = to_subject(target)
    except BaseException:
        try:
            teardown.close()
        except (Raised, SubjectDied) as error:
            print(f"the subject's teardown failed too: {error}", file=sys.stderr)
        raise
    teardown.callback(subject.close)
    return replace(subject, close=teardown.close)
