"""Python's audit events, by which a guard sees what a subject is about to do."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from conformance.engine.scratch import run_began

Listener = Callable[[str, tuple[Any, ...]], None]

_EVENTS = {"open", "os.rename", "os.remove", "os.truncate", "shutil.rmtree", "sqlite3.connect", "socket.connect"}
# By the name of its suite.
_listeners: dict[str, Listener] = {}


@contextmanager
def listening(suite: str, listener: Listener) -> Iterator[None]:
    """In a worker it stays, since a timer or the teardown may act later."""
    _add_hook()
    _listeners[suite] = listener
    try:
        yield
    finally:
        if run_began() is None:
            _listeners.clear()


@contextmanager
def paused(suite: str) -> Iterator[None]:
    """Around a case of this suite, to which the listeners of others do not apply."""
    others = {name: _listeners.pop(name) for name in _listeners.keys() - {suite}}
    try:
        yield
    finally:
        _listeners.update(others)


@cache
def _add_hook() -> None:
    """Python cannot remove a hook, so there is one for the life of the process."""

    def hook(event: str, args: tuple[Any, ...]) -> None:
        if event in _EVENTS:
            for listener in tuple(_listeners.values()):
                listener(event, args)

    sys.addaudithook(hook)
