"""Subjects that are set up and torn down: what a factory gives may be a generator or a context manager."""

import inspect
import sys
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from conformance.contracts.values import SubjectDied, Unavailable
from conformance.engine.calling import Raised, call
from conformance.engine.errors import UsageError
from conformance.subjects.subject import Subject


def has_life_cycle(made: object) -> bool:
    manager = any(hasattr(type(made), method) for method in ("__enter__", "__aenter__"))
    return manager or inspect.isgenerator(made) or inspect.isasyncgen(made)


def started(made: object, label: str, to_subject: Callable[[Any], Subject]) -> Subject:
    """Set `made` up. The subject's `close` tears it down; so does a failure to make a subject of it."""
    from conformance.subjects.scripts.runtime import set_up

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
