"""Owns a worker process, and turns its death, hang or runaway memory into a judgement on the case that caused it."""

import os
import pickle
import queue
import socket
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, Self

import msgspec

from conformance.contracts.values import JsonObject, Value
from conformance.engine import forking
from conformance.engine.errors import UsageError
from conformance.engine.judge import Judgement, Tester, WorkerCall
from conformance.engine.processes import Child
from conformance.engine.redaction import redacted, remember
from conformance.engine.scratch import BEGAN, Scratch
from conformance.engine.search import Search
from conformance.engine.worker import TEARDOWN_SECONDS, Done, Forks, Identity, Judge, Loader, Secrets, Started, Stop

# For loading a subject and for all else that is not a case. A first start may compile or import a lot.
LOAD_SECONDS = 120.0
# How much a subject may grow during one case. A loop that never ends often fills memory before its time is up.
MAX_GROWTH_BYTES = 2 * 2**30
# A process that has judged this many of a suite's cases has done its lazy imports.
WARM_CASES = 3
_POLL_SECONDS = 0.1
# A search ends by itself at its deadline, which saves the worker.
_GRACE_SECONDS = 0.1
_BOOT = "import sys; from conformance.engine.worker import main; main(sys.argv[1:], {})"


class Cancelled(Exception):
    """The run was interrupted."""


class _OutOfTime(Cancelled):
    def __init__(self, waited: float) -> None:
        self.waited = waited


class _Lost(Exception):
    def __init__(self, message: str, *, hung: bool) -> None:
        super().__init__(message)
        self.hung = hung


class Supervisor:
    def __init__(self, load: Loader, cwd: Path | None = None, env: Mapping[str, str] | None = None) -> None:
        self._load, self._cwd, self._env = load, cwd, dict(os.environ if env is None else env)
        self._env[BEGAN] = str(time.time())
        self._child: Child | None = None
        # The process that loaded the subject, if workers are forks of it, and the socket on which it is asked for one.
        self._parent: Child | None = None
        self._control: socket.socket | None = None
        self._identity: Identity | None = None
        self._inbox: queue.SimpleQueue[object] = queue.SimpleQueue()
        self._cutoff = float("inf")
        # An alarm may have struck in the middle of an import, or while a lock was held.
        self._interrupted = False
        # How many cases of each suite the present worker has judged.
        self.judged: Counter[str] = Counter()
        self.load_seconds = 0.0
        # What went wrong in teardowns.
        self.notes: list[str] = []
        self.cancelled = threading.Event()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> Identity:
        """Load the subject, unless it is running."""
        if self._child and self._identity:
            return self._identity
        began = time.monotonic()
        try:
            if self._parent and self._parent.process.poll() is not None:
                self.stop()
            identity = self._fork() if self._parent else self._launch()
            if isinstance(identity, Forks):
                self._parent, self._child, began = self._child, None, time.monotonic()
                identity = self._fork()
        except (_Lost, OSError) as lost:
            child = self._child or self._parent
            self.stop()
            if not child:
                raise
            raise UsageError(f"the subject could not be loaded: {lost}\n{child.tail()}".strip()) from None
        assert isinstance(identity, Identity)
        self._identity, self.load_seconds = identity, time.monotonic() - began
        return identity

    def _launch(self) -> object:
        self._scratch, keep = Scratch(), list[int]()
        with ExitStack() as ending:
            if forking.POSSIBLE:
                self._control, theirs = socket.socketpair()
                keep.append(ending.enter_context(theirs).fileno())
            boot = _BOOT.format(keep[0] if keep else None)
            command = [sys.executable, "-P", "-X", "faulthandler", "-c", boot, *self._scratch.folders]
            self._attach(Child(command, cwd=self._cwd, env=self._env | self._scratch.env, leader=True, keep=keep))
        self._send(self._load)
        return self._receive(LOAD_SECONDS, loaded=False)

    def _fork(self) -> object:
        assert self._control
        self._attach(forking.Forked(self._control))
        return self._receive(LOAD_SECONDS, loaded=False)

    def _attach(self, child: Child) -> None:
        self._child, self._inbox = child, queue.SimpleQueue()
        threading.Thread(target=_listen, args=(child, self._inbox), daemon=True).start()
        self._send([entry for entry in sys.path if entry])

    @property
    def forks(self) -> bool:
        return self._parent is not None

    def stop(self) -> None:
        """End every process of the subject. The next order loads it again."""
        try:
            self.end_worker()
        finally:
            if self._parent:
                self._parent.kill()
                self._parent = None
                self._release()

    def end_worker(self) -> None:
        """The next order starts a fresh one."""
        self._interrupted = False
        self.judged.clear()
        if not self._child:
            return
        try:
            # A subject that is still loading may be in the middle of its setup.
            if (not self._identity or self._identity.has_teardown) and (problem := self._tear_down(self._child)):
                self.notes += [f"the subject's teardown {problem}"] if self._identity else []
        finally:
            self._child.kill()
            self._child = self._identity = None
            if self._parent:
                self._scratch.empty()
            else:
                self._release()

    def _release(self) -> None:
        if self._control:
            self._control.close()
        self._scratch.remove()

    def _tear_down(self, child: Child) -> str | None:
        self._send(Stop())
        deadline, resident = time.monotonic() + TEARDOWN_SECONDS, child.memory()
        while child.process.poll() is None:
            with suppress(queue.Empty):
                if isinstance(message := self._inbox.get(timeout=_POLL_SECONDS), Stop):
                    return message.error and f"failed: {message.error}"
            if time.monotonic() > deadline or child.memory() - resident > MAX_GROWTH_BYTES:
                return f"did not end within {TEARDOWN_SECONDS:g} s, so the subject was killed"
        return "could not finish, since the subject's process had ended"

    @contextmanager
    def until(self, deadline: float | None, on_cut: Callable[[float], None] = lambda waited: None) -> Iterator[None]:
        """Abandon the block at this `time.time()`. `on_cut` is told for how long the subject had been silent."""
        before, self._cutoff = self._cutoff, deadline + _GRACE_SECONDS if deadline else self._cutoff
        try:
            yield
        except _OutOfTime as cut:
            self.end_worker()
            on_cut(cut.waited)
        finally:
            self._cutoff = before

    def judge(self, tester: Tester, case: Value, limit: float, *, observe: bool = False) -> Judgement:
        [(_, judgement)] = self._follow(tester, Judge(tester.suite.name, case, limit, observe, tester.assumed), case)
        return judgement

    def call_in_worker(
        self,
        tester: Tester,
        function: Callable[..., Any],
        args: tuple[Any, ...],
        limit: float,
        *,
        prepare: bool,
        options: JsonObject | None = None,
    ) -> Judgement:
        order = WorkerCall(tester.suite.name, function, args, limit, prepare, options or {})
        [(_, judgement)] = self._follow(tester, order, order)
        return judgement

    def search(self, tester: Tester, order: Search) -> Iterator[tuple[Started, Judgement]]:
        """Each case with its judgement. It ends early on a new fault, and when the worker is lost."""
        return self._follow(tester, order, None)

    def _follow(self, tester: Tester, order: Value, case: Value | None) -> Iterator[tuple[Started, Judgement]]:
        if self._interrupted and (not isinstance(order, WorkerCall) or order.prepare):
            self.end_worker()
        fresh = self._child is None
        self.start()
        child = self._child
        assert child
        self._send(order)
        started, running = Started(case, 0), False
        try:
            # The worker's own alarm comes first, and is much cheaper than a restart.
            while not isinstance(
                message := self._receive(started.limit * 1.25 + 0.5 if running else LOAD_SECONDS), Done
            ):
                if running := isinstance(message, Started):
                    assert isinstance(message, Started)
                    started = Started(message.case or case, message.limit, message.generated)
                else:
                    assert isinstance(message, Judgement)
                    yield started, self._noted(tester, _for_output(message, started.case, child))
        except _Lost as lost:
            cold = self.judged[tester.suite.name] < WARM_CASES
            self.end_worker()
            if not started.limit:
                if fresh:
                    raise UsageError(f"the subject failed before any case: {lost}\n{child.tail()}".strip()) from None
                yield from self._follow(tester, order, case)  # it died while idle
            elif started.case and (running or case is None):
                verdict = tester.hung(started.case, str(lost)) if lost.hung else tester.crashed(str(lost), "dies")
                yield (
                    started,
                    msgspec.structs.replace(_for_output(verdict, started.case, child), cold=cold and lost.hung),
                )

    def _noted(self, tester: Tester, judgement: Judgement) -> Judgement:
        self.judged[tester.suite.name] += judgement.outcome == "judged"
        if not judgement.hung:
            return judgement
        self._interrupted, cold = True, self.judged[tester.suite.name] < WARM_CASES
        self.judged.clear()
        return msgspec.structs.replace(judgement, cold=cold)

    def _send(self, message: object) -> None:
        assert self._child
        with suppress(OSError, ValueError):  # a dead worker is noticed when its answer is due
            self._child.stdin.write(pickle.dumps(message))
            self._child.stdin.flush()

    def _receive(self, seconds: float, *, loaded: bool = True) -> object:
        assert self._child
        began, resident = time.monotonic(), None
        while not self.cancelled.is_set():
            if time.time() > self._cutoff:
                raise _OutOfTime(time.monotonic() - began if loaded else 0)
            try:
                message = self._inbox.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                if self._child.process.poll() is not None:  # a child of its own may hold the pipe open
                    self._inbox.put(None)
                elif time.monotonic() - began > seconds:
                    raise _Lost(f"no answer within {seconds:.3g} s", hung=True) from None
                elif loaded:
                    now = self._child.memory()
                    if now - (resident := resident or now) > MAX_GROWTH_BYTES:
                        raise _Lost(f"no answer, and memory grew by {MAX_GROWTH_BYTES >> 30} GiB", hung=True) from None
                continue
            if message is None:
                raise _Lost(f"the process {self._child.ending()}", hung=False)
            if isinstance(message, Exception):
                child = self._child
                self.stop()
                raise type(message)("\n".join([str(message), *self.notes, child.tail()]).strip())
            return message
        raise Cancelled


def _for_output(judgement: Judgement, case: Value | None, child: Child) -> Judgement:
    """With what the subject printed, and without secrets: baselines and snapshots are made from it."""
    if not (judgement.failures or judgement.observed or judgement.refusal or judgement.unavailable):
        return judgement
    if judgement.failures and not judgement.passed:
        time.sleep(0.002)  # a crash's last words come by another pipe
    # A snapshot must not depend on which folders this machine has.
    observed = redacted(judgement.observed, case, paths=False)
    said = msgspec.structs.replace(judgement, observed=None, output=child.tail() if judgement.failures else "")
    return msgspec.structs.replace(redacted(said, case), observed=observed)


def _listen(child: Child, inbox: "queue.SimpleQueue[object]") -> None:
    try:
        with child.stdout, suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                if isinstance(message := pickle.load(child.stdout), Secrets):
                    remember(message.values)
                else:
                    inbox.put(message)
    except Exception as error:
        inbox.put(RuntimeError(f"a message of the worker could not be read: {error!r}"))
    inbox.put(None)
