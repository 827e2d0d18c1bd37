"""A subject that is slow to load is loaded once, and each fresh worker is a fork of that process."""

import os
import select
import signal
import socket
import struct
import subprocess
import sys
import warnings
from contextlib import suppress
from pathlib import Path

import psutil

from conformance.engine.processes import Child

# Elsewhere, system libraries do not survive a fork.
POSSIBLE = sys.platform == "linux"
# Below this, a new process costs little, and has nothing of the old one.
WORTH_SECONDS = 1.0
_NUMBER = struct.Struct("i")


def open_files() -> set[str]:
    return set(os.listdir("/proc/self/fd"))  # noqa: PTH208


def is_safe(files_before: set[str], scratch: list[str]) -> bool:
    """Whether all that the subject has loaded is in its memory. Forks would share a file, and lack a thread."""
    process = psutil.Process()
    if open_files() != files_before or process.children() or any(any(Path(each).iterdir()) for each in scratch):
        return False
    # NumPy's BLAS ends its threads for a fork, and starts them again when it needs them. So they are counted after one.
    if not (trial := _fork()):
        os._exit(0)
    os.waitpid(trial, 0)
    return process.num_threads() == 2  # this one, and the one that reads the orders


def serve(descriptor: int) -> None:
    """Returns only in a fork, which has the supervisor's new pipes as its standard streams."""
    with socket.socket(fileno=descriptor) as control:
        while streams := socket.recv_fds(control, 1, 3)[1]:
            if not (pid := _fork()):
                os.setsid()
                for number, stream in enumerate(streams):
                    os.dup2(stream, number)
            for stream in streams:
                os.close(stream)
            if not pid:
                return
            with suppress(OSError):  # the supervisor was killed
                control.sendall(_NUMBER.pack(pid))
                control.sendall(_NUMBER.pack(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])))
    while True:  # the thread that reads the orders ends this process
        signal.pause()


def _fork() -> int:
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        return os.fork()


class _Fork:
    """As much of `Popen` as `Child` uses. It is not our child, so its parent tells how it ended."""

    def __init__(self, control: socket.socket) -> None:
        theirs, stdin = os.pipe()
        (stdout, out), (stderr, errors) = os.pipe(), os.pipe()
        self.stdin, self.stdout, self.stderr = os.fdopen(stdin, "wb"), os.fdopen(stdout, "rb"), os.fdopen(stderr, "rb")
        self.control = control
        self.returncode: int | None = None
        try:
            socket.send_fds(control, [b"f"], [theirs, out, errors])
        finally:
            for each in (theirs, out, errors):
                os.close(each)
        if (pid := self._number()) is None:
            raise ProcessLookupError("the loaded process has ended")
        self.pid = pid

    def poll(self) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            self.wait(0)
        return self.returncode

    def wait(self, timeout: float | None = None) -> int:
        if self.returncode is None:
            if not select.select([self.control], [], [], timeout)[0]:
                raise subprocess.TimeoutExpired("fork", timeout or 0)
            status = self._number()
            self.returncode = -signal.SIGKILL if status is None else status
        return self.returncode

    def _number(self) -> int | None:
        with suppress(OSError, struct.error):
            return int(_NUMBER.unpack(self.control.recv(_NUMBER.size, socket.MSG_WAITALL))[0])
        return None


class Forked(Child):
    def __init__(self, control: socket.socket) -> None:
        self._watch(_Fork(control), leader=True)
