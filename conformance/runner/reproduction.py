"""What a maintainer who lacks the kit needs to repeat a finding."""

import atexit
import io
import json
import runpy
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Any

from msgspec import Struct

from conformance.contracts.values import Value
from conformance.contracts.wire import required_methods
from conformance.engine.errors import UsageError
from conformance.engine.judge import HANG, Failure, Judgement, Tester
from conformance.engine.supervisor import LOAD_SECONDS, Cancelled, Supervisor
from conformance.engine.worker import Identity
from conformance.subjects.scripts import libraries, recording, writing
from conformance.subjects.stdio.messages import PROTOCOL_VERSION

_SPARE_SECONDS = 15.0
_INITIALIZE = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": PROTOCOL_VERSION}}


class Reproduction(Value):
    snippet: str | None = None
    # The JSON-RPC lines to send to a stdio subject.
    messages: tuple[str, ...] = ()
    versions: Mapping[str, str] = {}


def reproduce(
    supervisor: Supervisor | None, identity: Identity, tester: Tester, case: Value, check_id: str, limit: float
) -> Reproduction:
    """Without a supervisor, nothing is run."""
    if supervisor and (identity.stdio or tester.suite.name in identity.sources):
        with suppress(Cancelled, UsageError, RuntimeError, OSError), tempfile.TemporaryDirectory() as folder:
            return _Rerun(supervisor, identity, tester, case, check_id, limit, Path(folder)).reproduction()
    return Reproduction(_stated(identity, tester, case, check_id, wrap=identity.users_code), (), identity.versions)


def _stated(identity: Identity, tester: Tester, case: Value, check_id: str, *, wrap: bool) -> str | None:
    """The suite's own script, which states the rule. It needs `wrap` for replies that are not plain data."""
    name = tester.suite.name
    if not (source := identity.sources.get(name)) or not (script := tester.suite.script(case, check_id, tester.caps)):
        return None
    wrapped = "".join(f"\n{method} = Plainly({method})" for method in required_methods(tester.suite.contract) if wrap)
    program = f"{source.strip()}{wrapped}\n\n\n{script.strip()}\n"
    return writing.standalone(program).lstrip() if identity.users_code or "set_up(" in source else program


class _Rerun(Struct):
    supervisor: Supervisor
    identity: Identity
    tester: Tester
    case: Value
    check_id: str
    limit: float
    folder: Path

    def reproduction(self) -> Reproduction:
        log, failure, seconds = self._record()
        unforeseen = failure and failure.kind == HANG and failure.check != self.check_id
        if unforeseen or ("importing",) in log:  # a new process, or the recording itself, was slow
            self.limit += _SPARE_SECONDS
            log, failure, seconds = self._record()
        if self.identity.stdio:
            sent = (event[1] for event in log if event[0] == "sent")
            return Reproduction(None, (json.dumps(_INITIALIZE, separators=(",", ":")), *sent), self.identity.versions)
        loaded = libraries.versions(event[1] for event in log if event[0] == "library")
        return Reproduction(self._script(log, failure, seconds), (), {**self.identity.versions, **loaded})

    def _script(self, log: list[recording.Event], failure: Failure | None, seconds: float) -> str:
        kind = failure.kind if failure else ""
        sign: writing.Sign = "hangs" if kind == HANG else "dies" if kind == "dies" else "replies"
        if any(event[0] == "fatal" and event[1] for event in log):
            sign = "raises"
        wrap = self.identity.users_code and any(event[0] in ("reply", "object") and event[-1] for event in log)
        stated = _stated(self.identity, self.tester, self.case, self.check_id, wrap=wrap)
        if stated and sign != "hangs" and sign != "dies":
            wanted = kind.removeprefix("raises-") if sign == "raises" else "AssertionError"
            if not self.identity.users_code or wanted in (self._failure_of(stated) or ""):
                return stated
        check = next(check for check in self.tester.suite.checks if check.id == self.check_id)
        got = [failure.message] if failure else [event[1] for event in log if event[0] == "violation"]
        if not got and check != self.tester.suite.snapshot:
            sign, got = "none", ["the case did not fail when it was recorded"]
        fault = "\n".join([f"FAIL {check.id}: {check.rule}", *(f"got: {words}" for words in got)])
        again = self._record()[0] if sign in ("replies", "raises") else []
        source = self.identity.sources[self.tester.suite.name]
        # A loop that fills memory was stopped before its time was up, and must be again.
        limit = min(self.limit, max(1.0, seconds))
        script = writing.program(source, log, again, sign, fault, limit, repr(self.case))
        if sign == "replies" and self._failure_of(script) is None:
            return writing.program(source, log, again, "none", fault, limit, repr(self.case))
        return script

    def _record(self) -> tuple[list[recording.Event], Failure | None, float]:
        name, path = self.tester.suite.name, self.folder / "log"
        path.unlink(missing_ok=True)
        self._in_worker(recording.restart, (name, self.case), LOAD_SECONDS, prepare=True)
        began, args = time.monotonic(), (name, self.tester.caps, self.case, self.check_id, str(path))
        judgement = self._in_worker(recording.record, args, self.limit)
        return recording.read(path), next(iter(judgement.failures), None), time.monotonic() - began

    def _failure_of(self, script: str) -> str | None:
        """What the script writes to stderr, if it fails."""
        (path := self.folder / "script.py").write_text(script, encoding="utf-8")
        seconds = _SPARE_SECONDS + self.supervisor.load_seconds + self.limit
        if self.supervisor.forks:
            # A new interpreter would pay for the subject's imports again.
            self.supervisor.end_worker()
            judgement = self._in_worker(_run_script_here, (str(path),), seconds)
            self.supervisor.end_worker()
        else:
            judgement = self._in_worker(_run_script, (str(path), seconds), seconds + 5)
        errors: str | None = judgement.result
        return errors

    def _in_worker(
        self, function: Callable[..., Any], args: tuple[Any, ...], limit: float, *, prepare: bool = False
    ) -> Judgement:
        judgement = self.supervisor.call_in_worker(self.tester, function, args, limit, prepare=prepare)
        if judgement.costly:
            self.supervisor.end_worker()
        return judgement


def _run_script(_: object, path: str, seconds: float) -> str | None:
    """In the worker, which has the subject's folder and environment, and whose children end with it."""
    with tempfile.TemporaryFile() as errors, suppress(subprocess.TimeoutExpired):
        quiet = subprocess.DEVNULL
        done = subprocess.run([sys.executable, "-B", path], stdin=quiet, stdout=quiet, stderr=errors, timeout=seconds)
        errors.seek(0)
        return errors.read()[-10_000:].decode(errors="replace") if done.returncode else None
    return ""


def _run_script_here(_: object, path: str) -> str | None:
    atexit._clear()
    try:
        with redirect_stdout(io.StringIO()):
            runpy.run_path(path, run_name="__main__")
    except SystemExit as exit:
        return str(exit.code) if exit.code else None
    except Exception:
        return traceback.format_exc()
    finally:
        atexit._run_exitfuncs()
    return None
