"""A recording as plain Python."""

import base64
import math
import re
import time
import zlib
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from conformance.engine.excerpts import with_definitions
from conformance.engine.worker import TEARDOWN_SECONDS
from conformance.subjects.scripts import runtime
from conformance.subjects.scripts.recording import Event, Name

# How a script tells that the fault is still there: by the same replies, by what befalls a call, or not at all.
Sign = Literal["replies", "raises", "dies", "hangs", "none"]

_STAMP = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d")
# A short duration may well be the same in two runs.
_DURATION = re.compile(r"(_ms|Ms|_ns|_us)$|(?i:millis|micros|nanos|seconds|elapsed|duration|latency|took)")
_LOOPBACK = r"127\.0\.0\.1:\d+"
_MODULES = ("atexit", "faulthandler", "shutil", "tempfile")
_MOST_READINGS = 20
_PACKED_BYTES = 2000
_NOTES = {
    "replies": "Each step holds the reply of the failing run. The exit status is 1 while all replies are the same.",
    "none": "The replies vary between runs, so this script cannot tell a fix: it shows them, and always exits with 1.",
}


def standalone(program: str) -> str:
    """The program, after the imports and the definitions of `runtime` that it uses."""
    return with_definitions(runtime, program, _MODULES)


def program(source: str, log: list[Event], again: list[Event], sign: Sign, fault: str, limit: float, given: str) -> str:
    """`again` is a second recording, which shows what varies. `given` is the case as text."""
    lines = [f"watch_process({fault!a})"] if sign == "dies" else []
    lines += [source.strip(), "", *([f"# {_NOTES[sign]}"] if sign in _NOTES else [])]
    if sign == "hangs":
        lines += [f"print({f'If this times out: {fault}'!a}, flush=True)"]
        if "set_up(" in source:  # faulthandler would skip the teardown, so it comes second
            lines += [f"exit_after({limit:.3g})"]
            limit += TEARDOWN_SECONDS
        lines += [f"faulthandler.dump_traceback_later({limit:.3g}, exit=True)"]
    writer = _Writer(log, again, sign, given)
    lines += writer.lines
    endings = {
        "replies": [*writer.endings, f"conclude({fault!a})"],
        "raises": [f"sys.exit({fault!a} if crashed else None)"],
        "dies": ["sys.exit(77)"],
        "hangs": ["faulthandler.cancel_dump_traceback_later()"],
        "none": [f"sys.exit({fault!a})"],
    }
    return standalone("\n".join([*lines, *endings[sign]]) + "\n")


class _Call(Struct):
    name: str
    # It takes nothing and gives a mapping, as a status does, so background work may change its reply.
    reading: bool
    reply: Any
    # How many equal readings follow at once.
    repeats: int = 0


def _calls(log: list[Event]) -> dict[int, _Call]:
    replies = {event[1]: event[2] for event in log if event[0] == "reply"}
    calls, later = {}, None
    for _, number, name, arguments, _ in reversed([event for event in log if event[0] == "call"]):
        reply = replies.get(number, ...)
        calls[number] = made = _Call(name, not arguments and isinstance(reply, dict), reply)
        if made.reading and later and later.reading and later.name == name:
            made.repeats = later.repeats + 1
        later = made
    return dict(reversed(calls.items()))


def _steady(value: Any, other: Any) -> Any:
    """With `...` for all that differs in another run, or is a time."""
    if isinstance(value, dict) and isinstance(other, dict) and value.keys() == other.keys():
        return {key: ... if _DURATION.search(str(key)) else _steady(value[key], other[key]) for key in value}
    if isinstance(value, list | tuple) and isinstance(other, list | tuple) and len(value) == len(other):
        return type(value)(map(_steady, value, other))
    if isinstance(value, int | float) and any(0.99 < value // unit / time.time() < 1.01 for unit in (1, 1000)):
        return ...
    return value if repr(value) == repr(other) and not (isinstance(value, str) and _STAMP.match(value)) else ...


class _Writer:
    def __init__(self, log: list[Event], again: list[Event], sign: Sign, given: str) -> None:
        self.log, self.sign, self.given, self.twice = log, sign, given, bool(again)
        self.lines: list[str] = []
        self.endings: list[str] = []
        self.roots: dict[str, str] = {}
        # For each string so far: where the subject returned it, if it made it up, as it does an id.
        self.origins: dict[str, str | None] = {}
        self.calls = _calls(log)
        last = {number: made for number, made in self.calls.items() if not made.repeats}
        others = [made for made in _calls(again or log).values() if not made.repeats]
        self.steady = {
            number: _steady(made.reply, other.reply)
            for (number, made), other in zip(last.items(), others, strict=False)
            if made.name.rpartition(".")[2] == other.name.rpartition(".")[2]
        }
        for event in log:
            self.lines += self._statements(event)

    def _statements(self, event: Event) -> list[str]:
        code = self._code
        match event:
            case "call", number, name, arguments, threaded if self.calls[number].repeats < _MOST_READINGS:
                listed = ", ".join(f"{key}={code(each)}" if key else code(each) for key, each in arguments)
                return [self._call(number, f"lambda: {name}({listed})") + "  # was made in a thread" * threaded]
            case "callback", name:
                answers = [each[2:] for each in self.log if each[:2] == ("answer", name)]
                self.endings.append(f"changes += ['a callback'] * len({name}.left)")
                return [f"{name} = Callback(", *(f"    {code(answer)}," for answer in answers), ")"]
            case "root", root:
                name = self.roots[root] = f"scratch{len(self.roots) + 1}"
                return [
                    f"{name} = os.path.realpath(tempfile.mkdtemp())",
                    f"atexit.register(shutil.rmtree, {name}, True)",
                ]
            case "env", key, value:
                return [f"os.environ.pop({key!a}, None)" if value is None else f"os.environ[{key!a}] = {value!a}"]
            case "remove", path:
                folder = ("folder", path) in self.log
                return [f"os.rmdir({code(path)})" if folder else f"{code(path)}.unlink(missing_ok=True)"]
            case "folder", path:
                return [f"{code(path)}.mkdir(parents=True, exist_ok=True)"]
            case "symlink" | "hardlink" as kind, path, target:
                return [f"{code(path)}.{kind}_to({code(target)})"]
            case "file", path, data, stamp:
                return [f"write({code(path)}, {code(data)}{'.read_bytes()' * isinstance(data, Path)}, {stamp})"]
        return []

    def _call(self, number: int, function: str) -> str:
        made, steady = self.calls[number], self.steady.get(number, ...)
        if self.sign == "raises" and ("fatal", number) in self.log:
            return f"crashed = crash({function})"
        if any(event[:2] == ("object", number) for event in self.log):
            return f"r{number} = step({function}, keep=True)"
        compared = steady is not ... and (self.sign == "replies" or made.reading)
        was = f", {self._code(steady, literal=True)}{', poll=True' * made.reading}" if compared else ""
        self._note_origins(made.reply, steady if self.twice else ..., f"r{number}")
        return f"r{number} = step({function}{was})"

    def _note_origins(self, value: Any, steady: Any, place: str) -> None:
        if isinstance(value, str) and value and steady is ...:
            self.origins.setdefault(value, place)
        elif isinstance(value, dict | list | tuple):
            for key, each in value.items() if isinstance(value, dict) else enumerate(value):
                self._note_origins(each, steady if steady is ... else steady[key], f"{place}[{key!a}]")

    def _code(self, value: Any, *, literal: bool = False) -> str:
        def code(each: Any) -> str:
            return self._code(each, literal=literal)

        match value:
            case Name():
                return value.text
            case Path():
                return f"Path({code(str(value))})"
            case dict():
                return "{" + ", ".join(f"{key!a}: {code(each)}" for key, each in value.items()) + "}"
            case list():
                return f"[{', '.join(map(code, value))}]"
            case tuple():
                return f"({', '.join(map(code, value))}{',' * (len(value) == 1)})"
            case float() if not math.isfinite(value):
                return f"float('{value}')"
            case bytes() if len(value) > _PACKED_BYTES:
                return f"unpack({base64.b64encode(zlib.compress(value)).decode()!a})"
            case str() if not literal:
                return self.origins.setdefault(value, None) or self._text(value)
        return "..." if value is ... else ascii(value)

    def _text(self, text: str) -> str:
        """Scratch folders and the suite's own port are made anew by the script."""
        pieces = re.split(f"({'|'.join([*map(re.escape, self.roots), _LOOPBACK])})", text)
        ports = {piece: "listener()" for piece in pieces[1::2] if piece not in self.given}
        return " + ".join((ports | self.roots).get(piece) or ascii(piece) for piece in pieces if piece) or "''"
