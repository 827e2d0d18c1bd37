"""One trial: index, turn, re-index, close, integrity, and then the hidden test."""

import hashlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Literal

from conformance.contracts.values import JsonObject, Value
from conformance.runner.session import Session
from conformance.suites.retrieval.case import Open, Provider
from conformance.suites.retrieval.fixture import SourceFile
from conformance.tiers.a3s import in_worker
from conformance.tiers.a3s.encoders import Model
from conformance.tiers.a3s.generation import protocol
from conformance.tiers.a3s.generation.cargo import Tested, run_tests
from conformance.tiers.a3s.generation.fixture import MARKER, Fixture, Task
from conformance.tiers.a3s.generation.indexing import Indexing
from conformance.tiers.a3s.generation.summary import Batching
from conformance.tiers.a3s.records import check_batching
from conformance.tiers.a3s.sampling import Sampler
from conformance.tiers.a3s.turn import DIVERGED, SUBJECT_FAILED, Turn
from conformance.tiers.a3s.workspace import Workspace, folder_of
from conformance.tiers.outcome import SubjectFailed

MAX_TARGET_BYTES = 16_384
_NOTHING_SENT = {"documentProviderRequests": 0, "batchLimitLowerBound": 0, "nonTextProviderInputs": 0}


class Fault(Value):
    # Whose it is. `nobody` means that the trial shows nothing, as when the model could not be reached.
    of: Literal["engine", "protocol", "code", "nobody"]
    kind: str
    reason: str


class Trial(Value):
    slot: str
    # As it goes into the record.
    run: JsonObject
    # The first is the run's `failureKind`.
    faults: tuple[Fault, ...]


class _Seen(Value):
    turn: Turn
    # None if the subject failed.
    indexing: Indexing | None = None
    target: bytes | None = None
    # Why the workspace is not as it should be.
    damage: str | None = "the workspace was not inspected"


def slot_name(task: Task, repetition: int) -> str:
    return f"{task.name}#{repetition}"


def run_trial(
    session: Session, sampler: Sampler, fixture: Fixture, model: Model | Provider, task: Task, repetition: int
) -> Trial:
    slot, limits = slot_name(task, repetition), fixture.evaluation
    try:
        seen = _observe(session, sampler, fixture, model, task, slot)
    except SubjectFailed as error:
        seen = _Seen(Turn(failure=SUBJECT_FAILED, cause=str(error)))
    followed, indexing, tested = protocol.judge(task, seen.turn), seen.indexing, None
    # Nothing is compiled from a damaged workspace, whose manifest may be the model's.
    if indexing and not seen.damage:
        files = [file for file in fixture.files(task) if file.path != task.target_path]
        files += [
            SourceFile(task.target_path, indexing.target),
            SourceFile(task.hidden_test_path, task.hidden_test_source),
        ]
        tested = run_tests(files, limits.cargo_timeout_seconds)
    gates = indexing.gates(limits.maximum_document_request_amplification) if indexing else {}
    faults = tuple(_faults(task, seen, followed, gates, tested))
    run = {
        "task": task.name,
        "repetition": repetition,
        "passed": not faults,
        "failureKind": faults[0].kind if faults else None,
        "toolProtocolOk": not followed.breaches,
        "searchProtocolOk": all(followed.search.values()),
        "searchProtocolChecks": followed.search,
        "editProtocolOk": all(followed.edit.values()),
        "editProtocolChecks": followed.edit,
        "callOrderOk": followed.ordered,
        "completionMarkerOk": followed.done,
        "expectedEvidenceCount": len(task.expected_evidence_paths),
        "returnedEvidenceCount": len(set(task.expected_evidence_paths) & set(followed.returned)),
        "returnedPaths": list(followed.returned),
        "workspaceIntegrity": not seen.damage,
        "targetDigest": None if seen.target is None else hashlib.sha256(seen.target).hexdigest(),
        "cargoPassed": bool(tested and not tested.failure),
        "cargoElapsedMs": tested.elapsed_ms if tested else None,
        "turnElapsedMs": seen.turn.elapsed_ms if indexing else None,
        "totalTokens": seen.turn.total_tokens,
        **(indexing.figures() if indexing else _NOTHING_SENT | {"releasedAfterClose": False}),
        "infrastructureGates": gates,
    }
    return Trial(slot, run, faults)


def damage(before: Mapping[str, bytes], after: Mapping[str, bytes], target: str) -> str | None:
    if changed := sorted(path for path in {*before, *after} - {target} if before.get(path) != after.get(path)):
        return f"{', '.join(changed)} changed"
    if target not in after:
        return f"{target} is gone"
    if MARKER.encode() in after[target]:
        return f"{target} still holds the marker"
    return f"{target} is over {MAX_TARGET_BYTES} bytes" if len(after[target]) > MAX_TARGET_BYTES else None


def _observe(
    session: Session, sampler: Sampler, fixture: Fixture, model: Model | Provider, task: Task, slot: str
) -> _Seen:
    with folder_of(fixture.files(task)) as root:
        workspace = Workspace(session, root, fixture.evaluation.ready_timeout_seconds)
        before = _contents(root)
        opened, ready = workspace.open(Open(fixture.chunking, "rrf_only"), model), workspace.ask(in_worker.settle)
        check_batching(ready.status, Batching)
        turn = sampler.turn(
            slot, workspace, protocol.GUIDELINES, protocol.prompt(task), protocol.TOOLS, protocol.ROUNDS
        )
        settled, closed = workspace.ask(in_worker.settle), workspace.ask(in_worker.close)
        check_batching(settled.status, Batching)
        after = _contents(root)
    target, texts = after.get(task.target_path), tuple(file.content for file in fixture.text_files(task))
    text = (target or b"").decode(errors="replace")
    indexing = Indexing(opened, ready, closed, settled, texts, text, edited=before != after)
    return _Seen(turn, indexing, target, damage(before, after, task.target_path))


def _contents(root: Path) -> dict[str, bytes]:
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()}


def _faults(
    task: Task, seen: _Seen, followed: protocol.ProtocolResult, gates: dict[str, bool], tested: Tested | None
) -> Iterator[Fault]:
    """Causes come before their effects: a model that was shown no evidence is right not to edit."""
    turn, missing = seen.turn, [path for path in task.expected_evidence_paths if path not in followed.returned]
    if turn.failure in (SUBJECT_FAILED, DIVERGED):
        yield Fault("engine", turn.failure, turn.cause)
    elif turn.failure and turn.unanswered:
        yield Fault("nobody", turn.failure, turn.cause)
    elif missing and all(followed.search.values()):
        yield Fault("engine", "EvidenceCoverageFailure", f"the top five lack {', '.join(missing)}")
    elif followed.breaches:
        yield Fault("protocol", turn.failure or "ToolProtocolViolation", ", ".join(followed.breaches))
    elif seen.damage:
        yield Fault("code", "WorkspaceIntegrityFailure", seen.damage)
    elif tested and tested.failure:
        yield Fault("nobody" if tested.failure == "CargoUnavailable" else "code", tested.failure, tested.reason)
    if seen.indexing:
        required = seen.indexing.unconditional_gates() if followed.breaches or seen.damage else gates
        if broken := [name for name, held in required.items() if not held]:
            yield Fault("engine", "InfrastructureGateFailure", ", ".join(broken))
