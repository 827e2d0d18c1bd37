"""Run a case once more in the worker, and log what passes between the suite and the subject.

Each event is written at once, so that the log outlasts a death or a hang.
"""

import ast
import functools
import itertools
import json
import math
import re
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from conformance.contracts.values import Value
from conformance.engine.calling import Raised, call
from conformance.engine.excerpts import excerpt
from conformance.engine.scratch import in_scratch
from conformance.register import get_suite
from conformance.subjects.lifecycle import wait_for
from conformance.subjects.stdio.messages import methods_of
from conformance.subjects.stdio.peer import TAPS
from conformance.subjects.stdio.remote import Remote
from conformance.subjects.versions import loaded_packages

# Its kind, the call that it belongs to, and its text.
Event = tuple[str, int, str]

_SHOWN = 100
_WATCHED = 30
_UNJUDGED = "This script repeats the calls, and does not judge the replies. To learn of a fix, replay the case."


def restart(subject: object, suite: str, case: Value) -> None:
    """A stdio subject gets a new process, so that the ids in the messages fit a new process."""
    if isinstance(subject, Remote):
        subject.stdio_connection.restart()
    get_suite(suite).prepare(subject, case)


def record(subject: object, suite: str, caps: Any, case: Value, path: str, calls: bool) -> None:
    """It logs the messages to a stdio subject, the packages that were loaded, and perhaps the `calls`."""
    with Path(path).open("wb", buffering=0) as file:

        def log(kind: str, number: int, text: str) -> None:
            with suppress(ValueError):  # a thread of the subject may outlive the case
                file.write(json.dumps([kind, number, text]).encode() + b"\n")

        def log_packages() -> None:
            log("packages", 0, " ".join(loaded_packages()))

        log_packages()
        if calls:
            openers = {method.attribute for method in methods_of(suite).values() if method.opens}
            subject = _Proxy(_Recorder(log, openers), subject, "")
        TAPS.append(lambda line: log("sent", 0, line))
        try:
            if calls:
                get_suite(suite).admit(subject, caps)
                log("admitted", 0, "")
            get_suite(suite).run(subject, case, caps)
        finally:
            TAPS.pop()
            log_packages()


def read(path: Path) -> list[Event]:
    events = []
    with suppress(OSError, ValueError), path.open("rb") as file:
        for line in file:
            kind, number, text = json.loads(line)
            events.append((kind, number, text))
    return events


def script(source: str, log: list[Event], failure: str) -> str | None:
    """The calls as Python. It cannot tell a fix, so it never ends with status 0."""
    replies = {number: text for kind, number, text in log if kind == "reply"}
    changed = {text.removeprefix("change(").partition(",")[0] for kind, _, text in log if kind == "change"}
    calls: list[str] = []
    for kind, number, text in log:
        if kind == "admitted":
            calls.clear()
        elif kind == "change":
            calls.append(text)
        elif kind == "call":
            # An argument keeps its name only if it is changed later.
            text = re.sub(rf"(a{number}_\d+) := ", lambda named: named[0] * (named[1] in changed), text)
            calls.append(f"{text}  # {replies.get(number, 'no reply')}")
    if not calls or any(kind == "unwritable" for kind, _, _ in log):
        return None
    # The words come first, since a call may hang or end the process.
    words = f"print({f'When it was recorded: {failure}'!a}, file=sys.stderr, flush=True)"
    return "\n".join(
        [
            source.strip(),
            "",
            excerpt(show, *[change] * bool(changed), beside=source),
            "",
            words,
            *calls,
            f"sys.exit({_UNJUDGED!a})",
            "",
        ]
    )


def show(function: Any, *args: Any, **keywords: Any) -> Any:
    try:
        reply = wait_for(lambda: function(*args, **keywords))
    except (Exception, SystemExit):
        return traceback.print_exc(file=sys.stderr)
    print(ascii(reply), flush=True)
    return reply


def change(value: Any, to: Any) -> None:
    """In place, as a careless caller might."""
    for key, each in to.items() if isinstance(to, dict) else enumerate(to):
        if isinstance(each, dict | list):
            change(value[key], each)
        else:
            value[key] = each


class _Proxy:
    def __init__(self, recorder: "_Recorder", target: Any, name: str) -> None:
        self._recorder, self._target, self._name = recorder, target, name

    def __getattr__(self, name: str) -> Any:
        if not callable(member := getattr(self._target, name)):
            return member

        def recorded(*args: Any, **kwargs: Any) -> Any:
            return self._recorder.call(f"{self._name}.{name}".lstrip("."), member, args, kwargs)

        return functools.wraps(member)(recorded)


class _Recorder:
    def __init__(self, log: Callable[[str, int, str], None], openers: set[str]) -> None:
        self.log, self.openers, self.numbers = log, openers, itertools.count(1)
        # How each string is written. One that the subject made up, such as an id, is the variable that holds it.
        self.strings: dict[str, str] = {}
        # The latest arguments and replies that the suite could change in place, by their names in the script.
        self.values: deque[tuple[str, object]] = deque(maxlen=_WATCHED)
        self.before: dict[str, str] = {}

    def call(self, name: str, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        number = next(self.numbers)
        self._log_changes()
        written = [name]
        for at, each in enumerate(args):
            if watched := isinstance(each, dict | list):
                self.values.append((f"a{number}_{at}", each))
            written.append(f"a{number}_{at} := " * watched + self._code(each))
        written += [f"{key}={self._code(each)}" for key, each in kwargs.items()]
        threaded = "  # in another thread" * (threading.current_thread() is not threading.main_thread())
        self.log("call", number, f"r{number} = show({', '.join(written)}){threaded}")
        try:
            reply = call(function, *args, **kwargs)
            if isinstance(reply, dict | list):
                self.values.append((f"r{number}", reply))
        except Raised as error:
            self.log("reply", number, f"raised {error.name}")
            raise
        finally:
            self.before = self._shown()
        if name.rpartition(".")[2] in self.openers and reply is not None:
            self.log("reply", number, "opened")
            return _Proxy(self, reply, f"r{number}")
        if isinstance(reply, str):
            self.strings.setdefault(reply, f"r{number}")
        shown = " ".join(call(ascii, reply).split("\n"))
        self.log("reply", number, f"gave {shown[:_SHOWN]}{'...' * (len(shown) > _SHOWN)}")
        return reply

    def _shown(self) -> dict[str, str]:
        return {name: call(ascii, value) for name, value in list(self.values)}

    def _log_changes(self) -> None:
        """What the suite changed since the last call."""
        for name, now in self._shown().items():
            if now != self.before.get(name, now) and threading.current_thread() is threading.main_thread():
                with suppress(ValueError, SyntaxError):
                    self.log("change", 0, f"change({name}, {ast.literal_eval(now)!a})")

    def _code(self, value: Any) -> str:
        match value:
            case str() if not in_scratch(value):
                return self.strings.setdefault(value, ascii(value))
            case dict():
                return "{" + ", ".join(f"{key!a}: {self._code(each)}" for key, each in value.items()) + "}"
            case list() | tuple():
                return f"[{', '.join(map(self._code, value))}]"
            case float() if not math.isfinite(value):
                return f"float('{value}')"
            case None | int() | float() | bytes():
                return ascii(value)
        # A callback, or a place where the suite has written files.
        self.log("unwritable", 0, "")
        return "..."
