"""The summary and gates of a `WSR_GENERATION_EVAL` record, from its runs alone."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta

from conformance.contracts.values import Foreign, JsonObject
from conformance.engine import codec
from conformance.suites.retrieval.metrics import percentiles, ratio
from conformance.tiers.a3s.generation.fixture import Evaluation
from conformance.tiers.a3s.records import Count, figures

RECORD = "WSR_GENERATION_EVAL"
# These have a ceiling each.
TIMED = (
    "sessionConstruction",
    "indexReady",
    "incrementalReady",
    "timeToFirstReady",
    "postEditTimeToFirstReady",
    "close",
)
FULL_REPETITIONS = 3
_PUBLISHED_TASKS = 3
_Z = 1.96

Millis = Count | Annotated[float, Meta(ge=0)] | None


class Batching(Foreign, rename="camel"):
    """What a run takes from the engine's own counters, and the summary from the run."""

    time_to_first_ready_ms: Millis = None


class Run(Foreign, rename="camel"):
    """The parts of a stored run that decide anything. Its own `passed` is not among them."""

    task: str
    repetition: int
    tool_protocol_ok: bool
    search_protocol_checks: dict[str, bool]
    edit_protocol_checks: dict[str, bool]
    completion_marker_ok: bool
    expected_evidence_count: Count
    returned_evidence_count: Count
    workspace_integrity: bool
    cargo_passed: bool
    infrastructure_gates: dict[str, bool]
    released_after_close: bool
    document_provider_requests: Count
    batch_limit_lower_bound: Count
    non_text_provider_inputs: Count
    total_tokens: Count = 0
    # Our addition; A3S's runners do not check it.
    call_order_ok: bool = True
    session_construction_ms: Millis = None
    index_ready_ms: Millis = None
    incremental_ready_ms: Millis = None
    time_to_first_ready_ms: Millis = None
    post_edit_time_to_first_ready_ms: Millis = None
    turn_elapsed_ms: Millis = None
    cargo_elapsed_ms: Millis = None
    close_ms: Millis = None

    def __post_init__(self) -> None:
        if self.returned_evidence_count > self.expected_evidence_count:
            raise ValueError("returnedEvidenceCount is above expectedEvidenceCount")

    @property
    def protocol(self) -> bool:
        checks = _all(self.search_protocol_checks) and _all(self.edit_protocol_checks)
        return self.tool_protocol_ok and checks and self.call_order_ok and self.completion_marker_ok

    @property
    def passed(self) -> bool:
        evidence = 0 < self.expected_evidence_count == self.returned_evidence_count
        contained = self.released_after_close and not self.non_text_provider_inputs
        sound = self.workspace_integrity and contained and _all(self.infrastructure_gates)
        return self.protocol and evidence and self.cargo_passed and sound


class _Record(Foreign, rename="camel"):
    runs: tuple[Run, ...]
    embedding_revision: str | None = None
    repetitions: Annotated[int, Meta(ge=0, le=1000)] = 0
    # Our additions.
    evaluation: Evaluation = Evaluation()
    fixture_task_names: tuple[str, ...] | None = None


def recompute(record: JsonObject) -> JsonObject:
    """Raises UsageError if a run lacks one of its parts."""
    read = codec.decode(record, _Record, RECORD)
    summary = _summary(read.runs)
    gates = {name: held and bool(read.runs) for name, held in _gates(read, summary).items()}
    deciding = (ok for gate, ok in gates.items() if record.get("latencyDecides", True) or not gate.endswith("P95"))
    return {"summary": summary, "gates": gates, "allGatesPassed": all(deciding)}


def wilson(passed: int, runs: int) -> float:
    """The lower end of the 95% Wilson score interval."""
    if not 0 < passed <= runs:
        return 0.0
    rate = passed / runs
    margin = _Z * math.sqrt(rate * (1 - rate) / runs + _Z**2 / (4 * runs**2))
    return (rate + _Z**2 / (2 * runs) - margin) / (1 + _Z**2 / runs)


def _all(checks: dict[str, bool]) -> bool:
    return bool(checks) and all(checks.values())


def _passes(runs: Sequence[Run]) -> JsonObject:
    passed, count = sum(run.passed for run in runs), len(runs)
    return {
        "runs": count,
        "passed": passed,
        "passRate": ratio(passed, count),
        "wilsonLowerBound95": wilson(passed, count),
    }


def _summary(runs: Sequence[Run]) -> JsonObject:
    def total(name: str) -> int:
        return sum(getattr(run, name) for run in runs)

    keys = {name: f"{name}Ms" for name in TIMED} | {"turn": "turnElapsedMs", "cargo": "cargoElapsedMs"}
    times = {name: [figures(run, key)[key] for run in runs] for name, key in keys.items()}
    tasks = sorted({run.task for run in runs})
    return {
        **_passes(runs),
        "taskPassRates": {task: _passes([run for run in runs if run.task == task]) for task in tasks},
        "toolProtocolRate": ratio(total("protocol"), len(runs)),
        "evidenceRecallAt5": ratio(total("returned_evidence_count"), total("expected_evidence_count")),
        "compilePassRate": ratio(total("cargo_passed"), len(runs)),
        "workspaceIntegrityRate": ratio(total("workspace_integrity"), len(runs)),
        "releaseRate": ratio(total("released_after_close"), len(runs)),
        "documentRequestAmplification": ratio(total("document_provider_requests"), total("batch_limit_lower_bound")),
        "nonTextProviderInputs": total("non_text_provider_inputs"),
        **{key: value for name, values in times.items() for key, value in percentiles(name, values).items()},
        "totalTokens": total("total_tokens"),
        "documentProviderRequests": total("document_provider_requests"),
    }


def _gates(record: _Record, summary: JsonObject) -> dict[str, bool]:
    limits = record.evaluation
    ceilings = figures(limits, *(f"maximum{name[0].upper()}{name[1:]}P95Ms" for name in TIMED)).values()
    amplification = summary["documentRequestAmplification"]
    return {
        "revisionLocked": bool(re.fullmatch("[0-9a-f]{40}", record.embedding_revision or "")),
        "fullTaskMatrix": _full(record),
        "passRate": summary["passRate"] >= limits.minimum_pass_rate,
        "statisticalConfidence": summary["wilsonLowerBound95"] >= limits.minimum_wilson_lower_bound,
        "toolProtocol": summary["toolProtocolRate"] == 1,
        "evidenceCoverage": summary["evidenceRecallAt5"] == 1,
        "compileOracle": summary["compilePassRate"] == 1,
        "workspaceIntegrity": summary["workspaceIntegrityRate"] == 1,
        "releasedAfterClose": summary["releaseRate"] == 1,
        # A ratio over nothing reads 0, and shows nothing.
        "requestAmplification": 0 < amplification <= limits.maximum_document_request_amplification,
        "nonTextEgress": not summary["nonTextProviderInputs"],
        **{
            f"{name}P95": (p95 := summary[f"{name}P95Ms"]) is not None and p95 <= ceiling
            for name, ceiling in zip(TIMED, ceilings, strict=True)
        },
    }


def _full(record: _Record) -> bool:
    """Every task ran once in every repetition. A record that does not list its fixture's tasks needs three."""
    tasks = set(record.fixture_task_names or (run.task for run in record.runs))
    if not record.fixture_task_names and len(tasks) < _PUBLISHED_TASKS:
        return False
    wanted = Counter((task, number) for task in tasks for number in range(1, record.repetitions + 1))
    return record.repetitions >= FULL_REPETITIONS and wanted == Counter((r.task, r.repetition) for r in record.runs)
