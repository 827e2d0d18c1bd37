"""The load step: several threads on one pool."""

import threading

from conformance.suites.pool.case import Load
from conformance.suites.pool.handle import Handle
from conformance.suites.pool.trace import Sample


class LoadThreads:
    def __init__(self, pool: Handle, load: Load, when: str) -> None:
        self.pool, self.load, self.when = pool, load, when
        self.granted = self.peak = self._holding = 0
        self.samples: list[tuple[Sample, int]] = []
        self._errors: list[BaseException] = []
        self._lock, self._barrier = threading.Lock(), threading.Barrier(load.threads)

    def run(self) -> None:
        # Daemons, unlike an executor's threads, let the worker end while a subject still blocks them.
        threads = [threading.Thread(target=self._work, daemon=True) for _ in range(self.load.threads)]
        try:
            for thread in threads:
                thread.start()
            for thread in threads:
                thread.join()
        finally:
            self._barrier.abort()
        if self._errors:
            raise self._errors[0]

    def _work(self) -> None:
        try:
            self._barrier.wait()
            self._round(together=True)
            for _ in range(self.load.rounds):
                self._round(together=False)
        except BaseException as error:
            self._errors.append(error)  # before the abort, so that the cause comes first
            self._barrier.abort()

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
