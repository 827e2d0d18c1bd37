"""The load step: several threads on one pool."""

import threading

from conformance.stateful.overlap import at_once
from conformance.suites.pool.case import Load
from conformance.suites.pool.handle import Handle
from conformance.suites.pool.trace import Sample


class LoadThreads:
    def __init__(self, pool: Handle, load: Load, when: str) -> None:
        self.pool, self.load, self.when = pool, load, when
        self.granted = self.peak = self._holding = 0
        self.samples: list[tuple[Sample, int]] = []
        self._lock, self._barrier = threading.Lock(), threading.Barrier(load.threads)

    def run(self) -> None:
        at_once(self._work, self.load.threads, self._barrier)

    def _work(self, _: int) -> None:
        self._round(together=True)
        for _ in range(self.load.rounds):
            self._round(together=False)

    def _round(self, *, together: bool) -> None:
        got = self.pool.reserve()
        # Counted after the reserve and before the release, so the count is never above the truth.
        with self._lock:
            self._holding += got
            self.granted += got and together
            self.peak = max(self.peak, self._holding)
        self.samples.append((self.pool.sample(self.when), int(got)))
        if together:  # nobody releases until all have asked, so the number of grants is exact
            self._barrier.wait()
        if got:
            with self._lock:
                self._holding -= 1
            self.pool.release()
