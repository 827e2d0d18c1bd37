"""Programs and servers on this machine that last for one run."""

import os
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

from conformance.engine.processes import Child


def finish(
    child: Child, seconds: float, cancelled: threading.Event | None = None, *, keep: int = 0
) -> tuple[int | None, bytes]:
    """The exit status, or None if it was stopped, and stdout or its last `keep` bytes. Nothing is left running."""
    output, status, deadline = bytearray(), None, time.monotonic() + seconds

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
        while status is None and time.monotonic() < deadline and not (cancelled and cancelled.is_set()):
            with suppress(subprocess.TimeoutExpired):
                status = child.process.wait(0.1)
    finally:
        child.kill()
    reader.join(5)
    return status, bytes(output)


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
