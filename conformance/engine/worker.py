"""The process in which Hypothesis and the subject run together. It tells its supervisor of each case as it goes."""

import os
import pickle
import queue
import shutil
import sys
import threading
import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import BinaryIO, Protocol

from conformance.contracts.values import Value
from conformance.engine.errors import UsageError, disk_is_full
from conformance.engine.judge import HANG, Bench, Errand, Judgement
from conformance.engine.processes import claim_stdio
from conformance.engine.search import Search, search

_TIDY = "import os, shutil, sys; [shutil.rmtree(each, True) for each in sys.argv[1:]]; os.killpg(0, 9)"


@dataclass(frozen=True)
class Identity:
    """What a subject says about itself."""

    contracts: tuple[str, ...]
    capabilities: Mapping[str, object] = field(default_factory=dict)
    versions: Mapping[str, str] = field(default_factory=dict)
    # The subject whose snapshots this one is held to, if not its own.
    stands_for: str | None = None
    sources: Mapping[str, str] = field(default_factory=dict)
    # It is a `py:` subject, so its replies may have any form that the contract allows.
    users_code: bool = False
    stdio: bool = False


class Loaded(Protocol):
    """A subject, once it is loaded in the worker."""

    @property
    def identity(self) -> Identity: ...

    def bench(self, suite: str) -> Bench: ...

    def prepare(self) -> None:
        """Get ready for the next case, off its clock."""


# It is pickled, so it must be a module's function or a partial of one.
Loader = Callable[[], Loaded]


class Judge(Value):
    suite: str
    case: Value
    limit: float
    observe: bool


class Started(Value):
    case: Value | None
    limit: float
    generated: bool = False


class Done(Value):
    pass


class Worker:
    def __init__(self, loaded: Loaded, send: Callable[[object], None]) -> None:
        self.loaded, self.send = loaded, send

    def judge(self, order: Judge) -> None:
        bench = self.loaded.bench(order.suite)
        self._prepare(bench, order.case)
        self.send(Started(None, order.limit))
        self.send(bench.judge(order.case, order.limit, observe=order.observe))

    def errand(self, order: Errand) -> None:
        if order.prepare:
            self.loaded.prepare()
        self.send(Started(None, order.limit))
        self.send(self.loaded.bench(order.suite).errand(order))

    def search(self, order: Search) -> None:
        bench = self.loaded.bench(order.suite)

        def judge(case: Value, generated: bool) -> Judgement | None:
            answerable = bench.answerable(case)
            if answerable and ((answerable.id, HANG) in order.found or answerable.id not in order.wanted):
                return None  # it could only cost a timeout
            if order.too_slow and bench.bulk(case) >= order.too_slow:
                return None
            self._prepare(bench, case)
            limit = bench.limit(case, order.timeout)
            self.send(Started(case, limit, generated))
            self.send(judgement := bench.judge(case, limit))
            return judgement

        search(bench.suite.strategy(bench.caps), order, judge)

    def _prepare(self, bench: Bench, case: Value) -> None:
        self.loaded.prepare()
        bench.suite.prepare(bench.subject, case)


def main(scratch: list[str]) -> None:
    reading, writing = claim_stdio()
    sys.stdout = sys.stderr
    replies = os.fdopen(writing, "wb")
    orders: queue.SimpleQueue[object] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(os.fdopen(reading, "rb"), orders, scratch), daemon=True).start()
    load = orders.get()
    assert callable(load)

    def send(message: object) -> None:
        replies.write(pickle.dumps(message))
        replies.flush()

    try:
        worker = Worker(load(), send)
        send(worker.loaded.identity)
        while True:
            match orders.get():
                case Judge() as order:
                    worker.judge(order)
                case Errand() as order:
                    worker.errand(order)
                case Search() as order:
                    worker.search(order)
            send(Done())
    except UsageError as error:
        send(error)
    except Exception as error:
        send(UsageError(full) if (full := disk_is_full(error)) else RuntimeError(traceback.format_exc()))
    threading.Event().wait()  # the supervisor ends this process together with its children


def _listen(requests: BinaryIO, orders: "queue.SimpleQueue[object]", scratch: list[str]) -> None:
    with suppress(EOFError, pickle.UnpicklingError):
        sys.path += [entry for entry in pickle.load(requests) if entry not in sys.path]
        while True:
            orders.put(pickle.load(requests))
    # The supervisor was killed, so nobody else will tidy up. A new program ends the threads that are still writing.
    if hasattr(os, "killpg"):
        os.execv(sys.executable, [sys.executable, "-I", "-S", "-c", _TIDY, *scratch])
    for folder in scratch:
        shutil.rmtree(folder, ignore_errors=True)
    os._exit(1)
