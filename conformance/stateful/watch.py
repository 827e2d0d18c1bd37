"""Signs that a subject's store lies outside the run: a server, or a database file that the run did not make."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import psutil

_WRITING = os.O_WRONLY | os.O_RDWR


class Watch:
    """Python's audit events show what a subject is about to do. Of other code, only what it holds open shows."""

    def __init__(self) -> None:
        self.sign: str | None = None
        places = (tempfile.gettempdir(), os.environ.get("CONFORMANCE_MEMORY_SCRATCH"), "/proc")
        self._own = [os.path.realpath(place) for place in places if place]
        # A file that is only written is a log. One that is read and then written is a store.
        self._read: set[str] = set()

    def found(self) -> str | None:
        for process in _processes():
            with suppress(psutil.Error):
                for file in process.open_files():
                    if "+" in getattr(file, "mode", "") and self._is_users(file.path):
                        return f"it has the file {Path(file.path).name} open"
                for link in process.net_connections():
                    if link.raddr and link.raddr.port not in _own_ports() and link.laddr.port not in _own_ports():
                        return f"it is connected to {link.raddr.ip}:{link.raddr.port}"
        return self.sign

    def hear(self, event: str, args: tuple[Any, ...]) -> None:
        if sign := self._sign_of(event, args):
            self.sign = self.sign or sign
            raise PermissionError(f"conformance-kit stopped this, since {sign}")

    def _sign_of(self, event: str, args: tuple[Any, ...]) -> str | None:
        if event == "socket.connect":
            if isinstance(address := args[1], tuple):
                return None if address[1] in _own_ports() else f"it connects to {address[0]}:{address[1]}"
            return "it connects to a local server" if self._is_users(os.fsdecode(address)) else None
        if isinstance(place := args[event == "os.rename"], int):
            return None
        if event == "sqlite3.connect":
            place = os.fsdecode(place).removeprefix("file:").partition("?")[0]
        path = os.path.realpath(os.fsdecode(place))
        if not self._is_users(path) or path.endswith(".pyc"):
            return None
        if not os.path.isfile(path):  # noqa: PTH113 (`Path` raises for a name that is too long)
            self._own += [path] * (event == "sqlite3.connect")
        elif event == "open" and not args[2] & _WRITING:
            self._read.add(path)
        elif event == "sqlite3.connect" or path in self._read or (event == "open" and args[2] & os.O_RDWR):
            return f"it keeps its data in the file {Path(path).name}"
        return None

    def _is_users(self, path: str) -> bool:
        if ".onnxruntime" in Path(path).parts:  # its telemetry, which opens a database once Chroma is imported
            return False
        # SQLite's journal has the database's name and a suffix.
        return not any(path == own or path.startswith((own + os.sep, own + "-")) for own in self._own)


_EVENTS = frozenset({"open", "os.rename", "os.remove", "sqlite3.connect", "socket.connect"})
_watches: list[Watch] = []


@contextmanager
def watching() -> Iterator[Watch]:
    _listen()
    _watches.append(watch := Watch())
    try:
        yield watch
    finally:
        _watches.remove(watch)


def is_in_this_process() -> bool:
    return len(_processes()) == 1


@cache
def _listen() -> None:
    """Python cannot remove a hook, so there is one for the life of the process."""

    def hook(event: str, args: tuple[Any, ...]) -> None:
        if _watches and event in _EVENTS:
            _watches[-1].hear(event, args)

    sys.addaudithook(hook)


def _processes() -> list[psutil.Process]:
    own = psutil.Process()
    return [own, *own.children(recursive=True)]


def _own_ports() -> set[int]:
    """Those of servers that the subject itself has started."""
    ports = set()
    for process in _processes():
        with suppress(psutil.Error):
            ports |= {link.laddr.port for link in process.net_connections() if link.status == psutil.CONN_LISTEN}
    return ports
