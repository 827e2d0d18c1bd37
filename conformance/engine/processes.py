"""Child processes that can be stopped whole, and whose last output is kept for the report."""

import os
import shutil
import signal
import subprocess
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from conformance.engine.redaction import masked

TAIL_BYTES = 2000


class Child:
    """A process that we talk to on stdin and stdout."""

    def __init__(
        self,
        command: Sequence[str],
        *,
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
        leader: bool,
        keep: Sequence[int] = (),
    ) -> None:
        """A `leader` gets a process group of its own: Ctrl-C passes it by, and its orphans can be found.

        Any other child shares its parent's group and stderr, so that the leader's supervisor sees to both.
        """
        pipe = subprocess.PIPE
        # Windows does not find `npx.cmd` and the like by itself.
        program = shutil.which(command[0]) or command[0]
        process = subprocess.Popen(
            [program, *command[1:]],
            stdin=pipe,
            stdout=pipe,
            stderr=pipe if leader else None,
            cwd=cwd,
            env=env,
            pass_fds=keep,
            start_new_session=leader,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0) if leader else 0,
        )
        self._watch(process, leader=leader)

    def _watch(self, process: Any, *, leader: bool) -> None:
        self.process: subprocess.Popen[bytes] = process
        assert self.process.stdin and self.process.stdout
        self.stdin, self.stdout = self.process.stdin, self.process.stdout
        self._leader, self._tail = leader, b""
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def tail(self) -> str:
        """The end of what it wrote to stderr."""
        return masked(self._tail.decode(errors="replace").strip())[-TAIL_BYTES:]

    def memory(self) -> int:
        """The resident bytes of the process and its descendants."""
        total = 0
        for process in self._family():
            with suppress(psutil.Error):
                total += process.memory_info().rss
        return total

    def ending(self) -> str:
        """How it ended, for a process that has closed its stdout."""
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(1)
        self.kill()
        status = self.process.returncode
        if status >= 0:
            return f"exited with status {status}"
        return f"was killed by signal {-status} ({signal.strsignal(-status)})"

    def kill(self) -> None:
        for process in self._family():
            with suppress(psutil.Error):
                process.kill()
        if self._leader and hasattr(os, "killpg"):
            self._leader = False  # the id may be reused once the group is gone
            with suppress(OSError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self._listener.join(0.5)
        with suppress(OSError):
            self.stdin.close()

    def _family(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            if self.process.poll() is None:
                parent = psutil.Process(self.process.pid)
                return [parent, *parent.children(recursive=True)]
        return []

    def _listen(self) -> None:
        if not self.process.stderr:
            return
        with self.process.stderr as stream:
            while data := os.read(stream.fileno(), 65536):
                self._tail = (self._tail + data)[-2 * TAIL_BYTES :]  # a secret is masked before it is cut


def claim_stdio() -> tuple[int, int]:
    """Keep stdin and stdout for a protocol. Whatever is printed from now on, by native code too, goes to stderr."""
    reading, writing = os.dup(0), os.dup(1)
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return reading, writing
