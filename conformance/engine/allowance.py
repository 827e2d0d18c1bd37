"""The part of a budget that shrinking may take, over all suites and workers."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class Allowance:
    def __init__(self, seconds: float = float("inf")) -> None:
        self.left = seconds
        self._lock = threading.Lock()

    @contextmanager
    def share(self) -> Iterator[float]:
        """Half of what is left, so that a later finding always gets some. What the block does not use goes back."""
        with self._lock:
            seconds, began = max(0.0, self.left) / 2, time.monotonic()
            reserved = seconds if seconds < float("inf") else 0.0
            self.left -= reserved
        try:
            yield seconds
        finally:
            self.spend(time.monotonic() - began - reserved)

    def spend(self, seconds: float) -> None:
        with self._lock:
            self.left -= seconds
