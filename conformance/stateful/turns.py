"""Workers take turns on a store that they share, since their cases use the same names."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_held: list[int] = []


def wait_for_turn() -> None:
    """The lock is on the subject's folder, so it leaves no file behind, and ends with a worker that is killed."""
    if sys.platform != "win32" and not _held:
        import fcntl

        with suppress(OSError):  # some network file systems have no locks
            _held.append(os.open(".", os.O_RDONLY))
            fcntl.flock(_held[0], fcntl.LOCK_EX)


@contextmanager
def turn() -> Iterator[None]:
    try:
        wait_for_turn()
        yield
    finally:
        while _held:
            os.close(_held.pop())
