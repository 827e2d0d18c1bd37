"""Ctrl-C, and SIGTERM and SIGHUP, which the command turns into the same: each leaves a partial report."""

import functools
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import ParamSpec

from conformance import __version__
from conformance.engine.results import Report
from conformance.runner.settings import Settings

P = ParamSpec("P")
INTERRUPTED = "the run was interrupted"
_SIGNALS = tuple(getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name))


def interruptible(command: Callable[P, Report]) -> Callable[P, Report]:
    """For a command that takes `settings`. A report that an earlier run left must not pass for this one's."""

    @functools.wraps(command)
    def run(*args: P.args, **kwargs: P.kwargs) -> Report:
        try:
            return command(*args, **kwargs)
        except KeyboardInterrupt:
            return empty_report(next(each for each in (*args, *kwargs.values()) if isinstance(each, Settings)))

    return run


def empty_report(settings: Settings) -> Report:
    return Report(
        schema_version=1,
        verdict="UNPROVEN",
        checks=(),
        subject=settings.subject_name,
        spec=settings.spec if settings.name else None,
        default_subject=settings.subject is None,
        versions={"conformance-kit": __version__},
        partial=True,
        notes=(f"{INTERRUPTED} before it had a result",),
    )


@contextmanager
def finishing() -> Iterator[None]:
    """For saving results, when the command is about to end anyway. Only a second signal cuts the block short."""
    ours = _SIGNALS if threading.current_thread() is threading.main_thread() else ()
    numbers = [number for number in ours if signal.getsignal(number) is signal.default_int_handler]

    def hear_again(*_: object) -> None:
        for number in numbers:
            signal.signal(number, signal.default_int_handler)

    for number in numbers:
        signal.signal(number, hear_again)
    try:
        yield
    finally:
        hear_again()
