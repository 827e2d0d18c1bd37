"""One process of dsh, and what it left."""

import subprocess
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event

from conformance.contracts.values import JsonObject
from conformance.engine.errors import UsageError
from conformance.engine.processes import Child


@dataclass(frozen=True)
class DshRun:
    """As dsh gave it: pass what you keep through `sanitize`, with `paths` and the route's secrets."""

    # None if the deadline ended it.
    exit_status: int | None
    stdout: str = field(repr=False)
    # Its last lines.
    stderr: str = field(repr=False)
    duration_ms: int
    session_id: str | None
    # Where the log was. The scratch home is gone by now.
    session_file: str | None
    # The log's header, then its events.
    events: list[JsonObject] | None = field(repr=False)
    model: str | None
    # With placeholders for the paths.
    command: tuple[str, ...]
    paths: Mapping[str, str]


def execute(
    command: Sequence[str], cwd: Path, env: Mapping[str, str], timeout: float, cancelled: Event | None = None
) -> tuple[int | None, str, str, int]:
    """Exit status, stdout, stderr and milliseconds. Whatever the process started ends with it."""
    began = time.monotonic()
    try:
        child = Child(command, cwd=cwd, env=env, leader=True)
    except (OSError, ValueError) as error:
        raise UsageError(f"{command[0]}: cannot be started: {getattr(error, 'strerror', error)}") from None
    with child.stdout, ThreadPoolExecutor(1) as pool:
        try:
            child.stdin.close()
            output = pool.submit(child.stdout.read)
            status = None
            # Ctrl-C reaches only the main thread, which tells the others.
            while status is None and time.monotonic() < began + timeout and not (cancelled and cancelled.is_set()):
                with suppress(subprocess.TimeoutExpired):
                    status = child.process.wait(0.1)
        finally:
            child.kill()
        return status, output.result().decode(errors="replace"), child.tail(), round((time.monotonic() - began) * 1000)
