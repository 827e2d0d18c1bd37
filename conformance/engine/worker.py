"""The process in which Hypothesis and the subject run together. It tells its supervisor of each case as it goes."""

import os
import pickle
import queue
import shutil
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from typing import BinaryIO, Protocol

from conformance.contracts.values import JsonObject, SubjectDied, Unavailable, Value
from conformance.engine import dictionary, forking, options
from conformance.engine.calling import Hang, Raised, call
from conformance.engine.errors import UsageError, disk_is_full
from conformance.engine.importing import seldom_collected
from conformance.engine.judge import HANG, Judgement, Tester, WorkerCall
from conformance.engine.processes import claim_stdio
from conformance.engine.redaction import known_secrets
from conformance.engine.search import Search, cases, search

# How long a subject's teardown may take. Then the worker and its children are killed.
TEARDOWN_SECONDS = 10.0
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
    # It is a `py:` subject.
    users_code: bool = False
    stdio: bool = False
    has_teardown: bool = False
    space: options.Space = field(default_factory=dict)
    caveat: str | None = None


class Loaded(Protocol):
    """A subject, once it is loaded in the worker."""

    @property
    def identity(self) -> Identity: ...

    def tester(self, suite: str, assumed: JsonObject | None = None) -> Tester: ...

    def prepare(self) -> None:
        """Get ready for the next case, off its clock."""

    def close(self) -> object:
        """Run its teardown."""


# It is pickled, so it must be a module's function or a partial of one.
Loader = Callable[[], Loaded]


class Judge(Value):
    suite: str
    case: Value
    limit: float
    observe: bool
    assumed: JsonObject


class Started(Value):
    case: Value | None
    limit: float
    generated: bool = False


class Done(Value):
    pass


class Secrets(Value):
    """Those that the worker knows of. A subject may add to its environment, say from a `.env` file."""

    values: frozenset[str]


class Forks(Value):
    """This process has loaded the subject, and will serve only as the parent of workers."""


class Stop(Value):
    """The order to run the teardown, and the answer once it has run."""

    error: str | None = None


class Worker:
    def __init__(self, loaded: Loaded, send: Callable[[object], None]) -> None:
        self.loaded, self.send = loaded, send

    def judge(self, order: Judge) -> None:
        tester = self.loaded.tester(order.suite, order.assumed)
        self._prepare(tester, order.case)
        self.send(Started(None, order.limit))
        self.send(tester.judge(order.case, order.limit, observe=order.observe))

    def call_in_worker(self, order: WorkerCall) -> None:
        if order.prepare:
            self.loaded.prepare()
        self.send(Started(None, order.limit))
        self.send(self.loaded.tester(order.suite).call_in_worker(order))

    def search(self, order: Search) -> None:
        tester = self.loaded.tester(order.suite, order.assumed)

        def judge(case: Value, generated: bool) -> Judgement | None:
            hang_check = tester.hang_check(case)
            if hang_check and ((hang_check.id, HANG) in order.found or hang_check.id not in order.wanted):
                return None  # it could only cost a timeout
            if order.too_slow and tester.scale(case) >= order.too_slow:
                return None
            self._prepare(tester, case)
            limit = tester.limit(case, order.timeout)
            self.send(Started(case, limit, generated))
            self.send(judgement := tester.judge(case, limit, habits=order.habits if generated else ()))
            return judgement

        with dictionary.left_out() if order.repeatable else nullcontext():
            with seldom_collected():  # this imports Hypothesis
                strategy = cases(tester)
            search(strategy, order, judge)

    def _prepare(self, tester: Tester, case: Value) -> None:
        self.loaded.prepare()
        with suppress(Unavailable):  # judging the case will say so
            tester.suite.prepare(tester.with_options(options.options_of(case)).subject, case)


class _Channel:
    """The worker's pipes. A thread reads the orders, so that an order to stop can interrupt the subject."""

    def __init__(self, scratch: list[str]) -> None:
        reading, writing = claim_stdio()
        self.replies = os.fdopen(writing, "wb")
        self.orders: queue.SimpleQueue[object] = queue.SimpleQueue()
        self.stopping, self.interruptible = False, False
        # Set once there is nothing to tear down.
        self.closed = threading.Event()
        if hasattr(signal, "SIGUSR2"):
            signal.signal(signal.SIGUSR2, self._interrupt)
        threading.Thread(target=self._listen, args=(os.fdopen(reading, "rb"), scratch), daemon=True).start()

    def write(self, message: object) -> None:
        self.interruptible = False  # half a message would end the conversation
        with suppress(OSError):  # the supervisor was killed
            if isinstance(message, Identity | Exception | Stop) or getattr(message, "failures", None):
                self.replies.write(pickle.dumps(Secrets(known_secrets())))
            self.replies.write(pickle.dumps(message))
            self.replies.flush()

    def send(self, message: object) -> None:
        self.write(message)
        self.allow_interrupt()

    def allow_interrupt(self) -> None:
        self.interruptible = True
        self._interrupt()

    def _interrupt(self, *_: object) -> None:
        if self.stopping and self.interruptible:
            self.interruptible = False
            raise Hang  # `call` lets it through, and the next `send` raises it again

    def _stop(self) -> None:
        if not self.stopping:
            self.stopping = True
            self.orders.put(Stop())  # wakes an idle worker where there are no signals
            if hasattr(signal, "SIGUSR2"):
                signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGUSR2)

    def _listen(self, requests: BinaryIO, scratch: list[str]) -> None:
        with suppress(EOFError, pickle.UnpicklingError):
            sys.path += [entry for entry in pickle.load(requests) if entry not in sys.path]
            while True:
                order = pickle.load(requests)
                if isinstance(order, Stop):
                    self._stop()
                else:
                    self.orders.put(order)
        if not self.closed.is_set():
            for stream in (1, 2):  # nobody reads them now, so a print would break the teardown
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
            self._stop()
            self.closed.wait(TEARDOWN_SECONDS)
        _tidy(scratch)


def main(scratch: list[str], control: int | None = None) -> None:
    """`control` is a socket on which the supervisor can ask for forks."""
    loaded, failure = None, None
    channel = _Channel(scratch)
    sys.stdout = sys.stderr
    with suppress(Hang):
        try:
            channel.allow_interrupt()
            load = channel.orders.get()
            assert callable(load)
            began, files = time.monotonic(), forking.open_files() if control else set()
            with seldom_collected():
                loaded = load()
            slow = time.monotonic() - began > forking.WORTH_SECONDS
            if control and slow and not loaded.identity.has_teardown and forking.is_safe(files, scratch):
                channel.closed.set()
                channel.write(Forks())
                forking.serve(control)
                # The old one must not be collected: a thread that the fork lacks holds the lock of its pipe.
                _parents_channel, channel = channel, _Channel(scratch)
            worker = Worker(loaded, channel.send)
            if not loaded.identity.has_teardown:
                channel.closed.set()
            channel.send(loaded.identity)
            while True:
                match channel.orders.get():
                    case Judge() as order:
                        worker.judge(order)
                    case WorkerCall() as order:
                        worker.call_in_worker(order)
                    case Search() as order:
                        worker.search(order)
                channel.send(Done())
        except UsageError as error:
            channel.write(error)
        except Exception as error:
            channel.write(UsageError(full) if (full := disk_is_full(error)) else RuntimeError(traceback.format_exc()))
    channel.interruptible = False
    try:
        if loaded:
            call(loaded.close)
    except (Raised, SubjectDied, Unavailable) as error:
        failure = str(error)
    channel.write(Stop(failure))
    channel.closed.set()
    threading.Event().wait()  # the supervisor ends this process together with its children


def _tidy(scratch: list[str]) -> None:
    """The supervisor was killed, so nobody else will. A new program ends the threads that are still writing."""
    if hasattr(os, "killpg"):
        os.execv(sys.executable, [sys.executable, "-I", "-S", "-c", _TIDY, *scratch])
    for folder in scratch:
        shutil.rmtree(folder, ignore_errors=True)
    os._exit(1)
