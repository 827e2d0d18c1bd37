"""Signs that a subject's store lies outside the run: a server, or a file that the run did not make."""

import os
import re
import stat
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psutil

from conformance.engine import auditing
from conformance.engine.scratch import run_began

_WRITING = os.O_WRONLY | os.O_RDWR
# What a program writes afresh whenever it starts. One that is first read may still be a store.
_BY_PRODUCT = re.compile(r"(?i)\.(log(\.[\d_-]+)?|pid|lock)$|(?<![a-z])cache(?![a-z])[^/\\]*$|[/\\]\.cache[/\\]")


class Watch:
    """Python's audit events show what a subject is about to do. Of other code, only what it holds open shows."""

    def __init__(self, suite: str) -> None:
        self.suite = suite
        self.sign: str | None = None
        places = (tempfile.gettempdir(), os.environ.get("CONFORMANCE_MEMORY_SCRATCH"), "/proc")
        self._folders = tuple(os.path.realpath(place) + os.sep for place in places if place)
        self._read: set[str] = set()
        self._appended: set[str] = set()
        # The files elsewhere that are the subject's own to change, and those of them that it was seen to make.
        self._own: set[str] = set()
        self._made: set[str] = set()
        # Once a store is known to be new, its other calls may use a server, such as a model's.
        self.allows_servers = False

    @contextmanager
    def on(self) -> Iterator[None]:
        with auditing.listening(self.suite, self.hear):
            try:
                yield
            finally:
                self.allows_servers = True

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

    @property
    def removable(self) -> tuple[str, ...]:
        """The files that the subject made, unless one may hold what it took from a file that it replaced."""
        return () if self._own else tuple(self._made)

    def hear(self, event: str, args: tuple[Any, ...]) -> None:
        if sign := self._sign_of(event, args):
            self.sign = self.sign or sign
            raise PermissionError(f"conformance-kit stopped this, since {sign}")

    def _sign_of(self, event: str, args: tuple[Any, ...]) -> str | None:
        match event, *args:
            case "socket.connect", _, address if not self.allows_servers:
                if isinstance(address, tuple):
                    return None if address[1] in _own_ports() else f"it connects to {address[0]}:{address[1]}"
                return "it connects to a local server" if self._is_users(os.fsdecode(address)) else None
            case "sqlite3.connect", place:
                return self._connecting(os.fsdecode(place))
            case "open", place, _, int(flags) if not isinstance(place, int):
                return self._opening(_real(place), flags)
            # With a folder's descriptor, it is a part of `rmtree`.
            case ("os.remove", place, -1) | ("os.truncate", place, _) if not isinstance(place, int):
                return self._changing(_real(place))
            case "os.rename", source, target, -1, -1:
                return self._renaming(_real(source), _real(target))
            case "shutil.rmtree", place, *_ if self._is_users(folder := _real(place)):
                return self._changing_within(folder)
        return None

    def _connecting(self, uri: str) -> str | None:
        name, query = uri, ""
        if uri.startswith("file:"):
            from urllib.request import url2pathname

            name, query = url2pathname((parts := urlsplit(uri)).path), parts.query
        if name in ("", ":memory:") or re.search(r"\bmode=(ro|memory)\b", query) or not self._is_users(_real(name)):
            return None
        if os.path.lexists(name):
            return f"it opens the database {Path(name).name}, which was there before"
        self._made.update(_real(name) + suffix for suffix in ("", "-journal", "-wal", "-shm"))
        return None

    def _opening(self, path: str, flags: int) -> str | None:
        if not self._is_users(path):
            return None
        if not flags & (os.O_WRONLY | os.O_TRUNC):
            self._read.add(path)
        if flags & os.O_APPEND and path not in self._read and os.path.lexists(path):  # a log
            self._appended.add(path)
            return None
        return self._changing(path) if flags & _WRITING else None

    def _renaming(self, source: str, target: str) -> str | None:
        was_there = self._is_users(source) or source in self._own
        sign = self._changing(source) or self._changing(target) or self._changing_within(source)
        if was_there and target in self._made:  # such as a rotated log, which is not the kit's to remove
            self._made.remove(target)
            self._own.add(target)
        return sign

    def _changing_within(self, folder: str) -> str | None:
        paths = (os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names)  # noqa: PTH118
        return next(filter(None, map(self._changing, paths)), None)

    def _changing(self, path: str) -> str | None:
        if not self._is_users(path) or ".pyc" in Path(path).suffixes:
            return None
        try:
            found = os.stat(path)  # noqa: PTH116
        except (OSError, ValueError):
            self._made.add(path)
            return None
        if not (stat.S_ISREG(found.st_mode) and found.st_size):
            return None
        # One that is as young as the run is from the subject's setup, or from another worker.
        young = (began := run_began()) is not None and began <= found.st_mtime <= time.time()
        if path not in self._read and ((young and path not in self._appended) or _BY_PRODUCT.search(path)):
            self._own.add(path)
            return None
        return f"it was about to change the file {Path(path).name}, which was there before"

    def _is_users(self, path: str) -> bool:
        if ".onnxruntime" in Path(path).parts:  # its telemetry, which opens a database once Chroma is imported
            return False
        return not (path in self._made or path in self._own or (path + os.sep).startswith(self._folders))


def is_in_this_process() -> bool:
    return len(_processes()) == 1


def _real(place: Any) -> str:
    return os.path.realpath(os.fsdecode(place))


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
