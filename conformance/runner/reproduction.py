"""What a maintainer who lacks the kit needs to repeat a finding."""

import json
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from conformance.contracts.values import JsonObject, Value
from conformance.engine.errors import UsageError
from conformance.engine.judge import HANG, Tester
from conformance.engine.options import options_of
from conformance.engine.results import Finding
from conformance.engine.supervisor import LOAD_SECONDS, Cancelled, Supervisor
from conformance.engine.worker import Identity
from conformance.subjects import recording
from conformance.subjects.stdio.messages import PROTOCOL_VERSION
from conformance.subjects.versions import versions_of

_SPARE_SECONDS = 15.0
_INITIALIZE = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": PROTOCOL_VERSION}}


class Reproduction(Value):
    # A preset's script. The user's own code has none, since `replay` repeats the case.
    snippet: str | None = None
    # The JSON-RPC lines to send to a stdio subject.
    messages: tuple[str, ...] = ()
    versions: Mapping[str, str] = {}


def reproduce(
    supervisor: Supervisor | None,
    identity: Identity,
    tester: Tester,
    case: Value,
    check_id: str,
    finding: Finding,
    limit: float,
) -> Reproduction:
    """Without a supervisor, nothing is run. A known finding's case is not run again."""
    suite, source = tester.suite, identity.sources.get(tester.suite.name)
    if (options := options_of(case)) and (source or not finding.reason):
        tester, source = _configured(supervisor, tester, options)
    # A rule's script would not notice these, and so would pass while the fault remains.
    rule = suite.script(case, check_id, tester.caps) if source and finding.kind not in ("dies", "malformed") else None
    snippet = f"{source.strip()}\n\n\n{rule.strip()}\n" if source and rule else None
    log: list[recording.Event] = []
    if supervisor and not finding.reason and (source or identity.stdio or identity.users_code):
        with suppress(Cancelled, UsageError, RuntimeError, OSError):
            # A new process, or the recording itself, may be slow.
            limit += _SPARE_SECONDS * (finding.kind != HANG)
            log = _recorded(supervisor, tester, case, limit, calls=bool(source and not snippet))
    if identity.stdio:
        sent = [text for kind, _, text in log if kind == "sent"]
        hello = json.dumps(_INITIALIZE, separators=(",", ":"))
        return Reproduction(None, (hello, *sent) if log else (), identity.versions)
    if source and not snippet:
        check = next(check for check in suite.checks if check.id == check_id)
        snippet = recording.script(source, log, f"FAIL {check.id}: {check.rule}\ngot: {finding.message}")
    loaded = versions_of({name for kind, _, text in log if kind == "packages" for name in text.split()})
    return Reproduction(snippet, (), {**identity.versions, **loaded})


def _configured(supervisor: Supervisor | None, tester: Tester, options: JsonObject) -> tuple[Tester, str | None]:
    with suppress(Cancelled, UsageError, RuntimeError, OSError):
        answer = supervisor and supervisor.call_in_worker(
            tester, callable, (), LOAD_SECONDS, prepare=True, options=options
        )
        if answer and answer.configured:
            return replace(tester, caps=answer.configured[0]), answer.configured[1]
    return tester, None


def _recorded(
    supervisor: Supervisor, tester: Tester, case: Value, limit: float, *, calls: bool
) -> list[recording.Event]:
    name, ask = tester.suite.name, partial(supervisor.call_in_worker, tester, options=options_of(case))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "log")
        if ask(recording.restart, (name, case), LOAD_SECONDS, prepare=True).costly:
            supervisor.end_worker()
        args = (name, tester.caps, case, str(path), calls)
        if ask(recording.record, args, limit, prepare=False).costly:
            supervisor.end_worker()
        return recording.read(path)
