"""Programs and servers on this machine that last for one run."""

import os
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from conformance.engine.errors import UsageError
from conformance.engine.processes import Child


@dataclass(frozen=True)
class Ended:
    # None if it was stopped.
    exit_status: int | None
    stdout: str = field(repr=False)
    # Its last lines.
    stderr: str = field(repr=False)
    duration_ms: int


def execute(
    command: Sequence[str],
    cwd: Path,
    env: Mapping[str, str],
    seconds: float,
    cancelled: threading.Event | None = None,
    *,
    keep: int = 0,
) -> Ended:
    """With `keep`, only so many of stdout's last bytes are kept. Whatever the process started ends with it."""
    output, status, began = bytearray(), None, time.perf_counter()
    try:
        child = Child(command, cwd=cwd, env=env, leader=True)
    except (OSError, ValueError) as error:
        raise UsageError(f"{command[0]}: cannot be started: {getattr(error, 'strerror', error)}") from None

    def drain() -> None:
        with child.stdout as stream:
            while data := os.read(stream.fileno(), 65_536):
                output.extend(data)
                del output[:-keep]

    reader = threading.Thread(target=drain, daemon=True)
    reader.start()
    try:
        child.stdin.close()
        # Ctrl-C reaches only the main thread, which tells the others.
        while status is None and time.perf_counter() < began + seconds and not (cancelled and cancelled.is_set()):
            with suppress(subprocess.TimeoutExpired):
                status = child.process.wait(0.1)
    finally:
        child.kill()
    reader.join(5)
    return Ended(status, output.decode(errors="replace"), child.tail(), ms_since(began))


def ms_since(began: float) -> int:
    """`began` is from `time.perf_counter`."""
    return int(1000 * (time.perf_counter() - began))


class QuietHandler(BaseHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def serving(handler: Callable[..., QuietHandler], kind: type[HTTPServer] = HTTPServer) -> Iterator[str]:
    """Yields the URL, on loopback."""
    with kind(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
