"""Run a case once more in the worker, and log what passes between the suite and the subject.

Each event is written at once, so that the log outlasts a death or a hang.
"""

import inspect
import itertools
import os
import pickle
import tempfile
import threading
import traceback
from collections.abc import AsyncIterable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from conformance.contracts.values import Value
from conformance.engine.calling import Hang, Raised, call
from conformance.engine.check import Violation
from conformance.engine.judge import Tester
from conformance.engine.scratch import quick_folder
from conformance.subjects.scripts import libraries
from conformance.subjects.scripts.runtime import MOST_ITEMS, awaited, plain
from conformance.subjects.stdio.messages import methods_of
from conformance.subjects.stdio.peer import TAPS
from conformance.subjects.stdio.remote import Remote
from conformance.suites import get_suite

# The first item names the kind of event.
Event = tuple[Any, ...]


class Name(Value):
    """An argument that is a variable of the script."""

    text: str


def restart(subject: object, suite: str, case: Value) -> None:
    """A stdio subject gets a new process, so that the ids in the messages fit a new process."""
    if isinstance(subject, Remote):
        subject.stdio_connection.restart()
    get_suite(suite).prepare(subject, case)


def record(subject: object, suite: str, caps: Any, case: Value, check_id: str, path: str) -> None:
    tester = Tester(get_suite(suite), caps)
    with Path(path).open("wb", buffering=0) as file:

        def log(*event: object) -> None:
            with suppress(ValueError):  # a thread of the subject may outlive the case
                file.write(pickle.dumps(event))

        if isinstance(subject, Remote):
            TAPS.append(lambda line: log("sent", line))
            try:
                tester.suite.run(subject, case, caps)
            finally:
                TAPS.pop()
            return
        recorder = _Recorder(log, {method.attribute for method in methods_of(suite).values() if method.opens})
        try:
            with libraries.watching(lambda name: log("library", name)):
                trace = tester.suite.run(_Proxy(recorder, subject, ""), case, caps)
        except Raised as error:
            log("fatal", recorder.errors.get(error))
            raise
        except Hang as hang:
            if any(frame.name == "<module>" for frame in traceback.extract_tb(hang.__traceback__)):
                log("importing")
            raise
        try:
            for check in tester.suite.rules:
                if check.id == check_id and check.holds:
                    check.holds(case, trace, caps)
        except Violation as violation:
            log("violation", str(violation))


def read(path: Path) -> list[Event]:
    events = []
    with suppress(OSError, EOFError, pickle.UnpicklingError), path.open("rb") as file:
        while True:
            events.append(pickle.load(file))
    return events


class _Proxy:
    def __init__(self, recorder: "_Recorder", target: Any, name: str) -> None:
        self._recorder, self._target, self._name = recorder, target, name

    def __getattr__(self, name: str) -> Any:
        if not callable(member := getattr(self._target, name)):
            return member
        return lambda *args, **kwargs: self._recorder.call(f"{self._name}.{name}".lstrip("."), member, args, kwargs)


class _Recorder:
    def __init__(self, log: Callable[..., None], openers: set[str]) -> None:
        self.log, self.openers, self.numbers = log, openers, itertools.count(1)
        self.errors: dict[Raised, int] = {}
        self.lock, self.loop_lock = threading.RLock(), threading.Lock()
        with quick_folder() as quick:
            self.scratch = {Path(tempfile.gettempdir()), Path(quick).parent}
        self.scratch |= {folder.resolve() for folder in self.scratch}
        self.roots: list[Path] = []
        self.files: dict[Path, os.stat_result] = {}
        self.env = dict(os.environ)

    def call(self, name: str, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        with self.lock:
            number = next(self.numbers)
            pairs = [self._argument(each) for each in (*args, *kwargs.values())]
            self._log_surroundings()
            shown = list(zip([*[""] * len(args), *kwargs], (pair[0] for pair in pairs), strict=True))
            self.log("call", number, name, shown, threading.current_thread() is not threading.main_thread())
        given = [pair[1] for pair in pairs]
        try:
            [first] = call(
                lambda: [function(*given[: len(args)], **dict(zip(kwargs, given[len(args) :], strict=True)))]
            )
            reply = self._finished(first)
        except Raised as error:
            self.errors[error] = number
            self.log("reply", number, f"raises {error.name}", False)
            raise
        finally:
            with self.lock:
                self.files, self.env = self._scan(), dict(os.environ)
        if name.rpartition(".")[2] in self.openers and reply is not None:
            self.log("object", number, reply is not first)
            return _Proxy(self, reply, f"r{number}")
        copy = call(plain, reply)
        self.log("reply", number, copy, reply is not first or call(repr, reply) != repr(copy))
        return reply

    def _finished(self, reply: Any) -> Any:
        if inspect.isawaitable(reply) or isinstance(reply, AsyncIterable):
            with self.loop_lock:
                reply = call(awaited, reply)
        if hasattr(reply, "__next__") and len(reply := call(list, itertools.islice(reply, MOST_ITEMS))) == MOST_ITEMS:
            raise Hang("its reply never ends")
        return reply

    def _argument(self, value: Any) -> tuple[Any, Any]:
        """As the log shows it, and as the subject gets it."""
        if callable(value):
            self.log("callback", name := f"callback{next(self.numbers)}")

            def callback(*request: Any) -> Any:
                asked = plain(request)
                self.log("answer", name, asked, plain(answer := value(*request)))
                return answer

            return Name(name), callback
        if isinstance(value, str | Path):
            value_path = Path(value)
            root = next((each for each in (value_path, *value_path.parents) if each.parent in self.scratch), None)
            if root and root not in self.roots:
                self.roots.append(root)
                self.log("root", str(root))
        return value if isinstance(value, Path) else plain(value), value

    def _scan(self) -> dict[Path, os.stat_result]:
        found = {}
        for root in self.roots:
            for folder, folders, files in os.walk(root):
                for path in (Path(folder, name) for name in (*folders, *files)):
                    with suppress(OSError):
                        found[path] = path.lstat()
        return dict(sorted(found.items()))

    def _log_surroundings(self) -> None:
        """What the suite changed since the last call."""
        for key in os.environ.keys() | self.env.keys():
            if os.environ.get(key) != self.env.get(key):
                self.log("env", key, os.environ.get(key))
        now, there = self._scan(), dict(self.files)
        for path, old in reversed(self.files.items()):
            if not (new := now.get(path)) or (new.st_ino, new.st_mode) != (old.st_ino, old.st_mode):
                self.log("remove", path)
                del there[path]
        for path, new in now.items():
            with suppress(OSError):
                self._log_file(path, new, there)
            there[path] = new
        self.files, self.env = now, dict(os.environ)

    def _log_file(self, path: Path, new: os.stat_result, there: dict[Path, os.stat_result]) -> None:
        old = there.get(path)
        if old and (path.is_dir() or (old.st_mtime_ns, old.st_size) == (new.st_mtime_ns, new.st_size)):
            return
        others = {other: stat for other, stat in there.items() if other != path and other.is_file()}
        if path.is_symlink():
            self.log("symlink", path, path.readlink())
        elif path.is_dir():
            self.log("folder", path)
        elif not old and (twin := next((other for other in others if others[other].st_ino == new.st_ino), None)):
            self.log("hardlink", path, twin)
        elif path.is_file():
            # A copy of what the subject wrote must hold what it writes when the script runs.
            data, stamp = path.read_bytes(), new.st_mtime_ns
            same = (other for other in others if others[other].st_mtime_ns == stamp and other.read_bytes() == data)
            self.log("file", path, next(same, data), stamp)
