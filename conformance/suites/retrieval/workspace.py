"""A scratch workspace on disk, with the model's view of each file in it."""

import os
import time
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from pathlib import Path, PurePosixPath

from conformance.contracts.values import Unavailable
from conformance.suites.chunking import a3s
from conformance.suites.retrieval import admission
from conformance.suites.retrieval.case import Link, Write
from conformance.suites.retrieval.options import Chunking


class Fate(Enum):
    ADMITTED = "must be indexed"
    EITHER = "may be indexed"
    DISGUISED = "should not be sent"
    FAILS = "may count as eligible, and must not be sent"
    BARRED = "must not be sent"


@dataclass(frozen=True)
class File:
    path: str
    data: bytes
    fate: Fate
    why: str = ""
    # A3S's chunks of it, in code points, if it can be chunked.
    ranges: tuple[tuple[int, int], ...] | None = None

    @cached_property
    def text(self) -> str:
        return self.data.decode(errors="replace")


View = dict[str, File]


class _NoLink(Exception):
    """This machine could not make a link."""


def why_no_links(scratch: Path) -> str | None:
    """Few cases hold a link. Without this probe, a short run would pass and never learn that it could not try one."""
    (target := scratch / "target").touch()
    try:
        _link(scratch / "symbolic", target)
        _link(scratch / "hard", target, hard=True)
    except _NoLink as error:
        return str(error)
    return None


def _link(path: Path, target: Path, *, hard: bool = False) -> None:
    try:
        (path.hardlink_to if hard else path.symlink_to)(target)
    except (OSError, NotImplementedError) as error:
        raise _NoLink(
            f"{'hard' if hard else 'symbolic'} links cannot be made here ({getattr(error, 'strerror', None) or error});"
            " set TMPDIR to a disk that has them, or on Windows turn on Developer Mode"
        ) from None


class Workspace:
    def __init__(self, scratch: Path, number: int) -> None:
        scratch = scratch.resolve()
        self.root, self.outside = scratch / f"workspace-{number}", scratch / f"outside-{number}"
        self.root.mkdir()
        self.outside.mkdir()
        self.entries: dict[str, Write | Link] = {}
        # Why a link was left out. The case goes on without it.
        self.left_out: str | None = None
        self._contents: dict[str, bytes] = {}
        self._files: dict[tuple[object, ...], File] = {}
        self._writes = 0
        self._clock = (int(time.time()) - 86_400) * 10**9

    def put(self, step: Write | Link) -> None:
        """A path under a file or link, or over a folder, is skipped. So nothing is ever written through a link."""
        path = self.root / step.path
        under_entry = any(str(folder) in self.entries for folder in PurePosixPath(step.path).parents)
        if under_entry or (path.is_dir() and not path.is_symlink()):
            return
        plain = isinstance(step, Write) and not step.link
        if not (plain and isinstance(old := self.entries.get(step.path), Write) and not old.link):
            self.delete(step.path)
        self._writes += 1
        try:
            if _is_behind_link(path):
                return
            if step.path not in self.entries and os.path.lexists(path):
                raise Unavailable(f"this file system takes {step.path!r} for another file of the case")
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(step, Link):
                _link(path, self.root / step.target)
            else:
                self._write(path, step)
        except _NoLink as error:
            self._contents.pop(step.path, None)
            self.left_out = str(error)
            return
        except OSError as error:
            raise Unavailable(f"this file system cannot hold {step.path!r}: {error.strerror}") from None
        self.entries[step.path] = step

    def delete(self, path: str) -> None:
        if self.entries.pop(path, None):
            self._contents.pop(path, None)
            if not _is_behind_link(file := self.root / path):
                with suppress(OSError):  # the engine has changed the workspace
                    file.unlink()

    def view(self, chunking: Chunking | None) -> View:
        rules_unclear = any(name.endswith("ignore") and _is_link(entry) for name, entry in self.entries.items())
        files = (self._judge(step, chunking or Chunking("lines"), rules_unclear) for step in self.entries.values())
        return {file.path: file for file in files if file}

    def _write(self, path: Path, step: Write) -> None:
        data = self._contents[step.path] = step.data()
        real = self.outside / str(self._writes) / "notes.txt" if step.link else path
        real.parent.mkdir(exist_ok=True)
        if real.is_symlink() or (real.is_file() and real.stat().st_nlink > 1):  # the engine has linked it elsewhere
            real.unlink()
        real.write_bytes(data)
        self._stamp(real)
        if step.link == "hard":
            _link(path, real, hard=True)
        elif step.link:
            _link(path, real if step.link == "file" else real.parent)
        if step.path == ".git/HEAD":  # enough for git to take it for a repository
            for folder in ("objects", "refs"):
                with suppress(FileExistsError):
                    (path.parent / folder).mkdir()

    def _stamp(self, path: Path) -> None:
        """An engine may go by a file's time. Each write gets a later one, in the same second if the disk can tell."""
        for tick in (10**7, 2 * 10**9):
            self._clock += tick
            os.utime(path, ns=(self._clock, self._clock))
            if path.stat().st_mtime_ns == self._clock:
                return

    def _judge(self, step: Write | Link, chunking: Chunking, rules_unclear: bool) -> File | None:
        source: Write | Link | None = step
        for _ in self.entries:  # a longer chain is a loop
            if not isinstance(source, Link):
                break
            source = self.entries.get(source.target)
        if not isinstance(source, Write):
            return None
        path, data = step.path, self._contents[source.path]
        ignored = None if rules_unclear else admission.ignored(path, self._contents)
        key = (step, source, ignored, chunking)
        if key not in self._files:
            self._files[key] = File(path, data, *_fate(step, source, data, ignored, chunking))
        return self._files[key]


def _is_behind_link(path: Path) -> bool:
    """An engine may have made the link. On a disk that ignores case, it may be the case's under another spelling."""
    return Path(os.path.realpath(path.parent)) != path.parent


def _is_link(entry: Write | Link) -> bool:
    return isinstance(entry, Link) or entry.link is not None


def _fate(
    step: Write | Link, source: Write, data: bytes, ignored: bool | None, chunking: Chunking
) -> tuple[Fate, str, tuple[tuple[int, int], ...] | None]:
    if source.link == "folder":
        return Fate.BARRED, "linked-folder", None
    if why := "ignored" if ignored else admission.barred(step.path, data):
        # A3S knows a language's extension in lower case only. Another engine may know it in any.
        if why == "not-text" and not admission.barred(step.path.lower(), data):
            return Fate.EITHER, "unclear", None
        return Fate.BARRED, why, None
    if source.link or admission.barred_path(source.path):
        return Fate.FAILS, "hard-link" if source.link == "hard" else "link", None
    try:
        ranges = a3s.expected(*chunking.call(data.decode()))
    except UnicodeDecodeError:
        return Fate.FAILS, "not-utf8", None
    if why := admission.disguised(step.path, data):
        return Fate.DISGUISED, why, None
    if ignored is None or step is not source or admission.suspect(step.path, data):
        return Fate.EITHER, "unclear", None
    # Another engine need not have A3S's limits.
    return (Fate.EITHER, "refused", None) if isinstance(ranges, str) else (Fate.ADMITTED, "", tuple(ranges))
