"""Summaries, gates and the matrix's assessment, from a record's runs alone."""

import re

from conformance.contracts.values import Foreign, JsonObject
from conformance.engine import codec
from conformance.suites.retrieval import metrics
from conformance.suites.retrieval.index_checks import MAX_AMPLIFICATION
from conformance.tiers.a3s.embeddings.matrix import REVISION, Case, Matrix
from conformance.tiers.a3s.records import Counters

RECALL_GATES = ("semanticRecallAt5", "hybridRecallAt5")
LATENCY_GATES = ("readyLatency", "queryLatency")


class _Run(Foreign, rename="camel"):
    task: str
    expected_path: str
    semantic_paths: tuple[str, ...]
    hybrid_paths: tuple[str, ...]
    semantic_ms: float
    hybrid_ms: float

    def rank(self, mode: str) -> int | None:
        paths = getattr(self, f"{mode}_paths")
        return paths.index(self.expected_path) + 1 if self.expected_path in paths else None


class _Batching(Foreign, rename="camel"):
    batch_limit_lower_bound: int


class _Status(Foreign, rename="camel"):
    phase: str
    eligible_files: int
    indexed_files: int
    indexed_chunks: int
    batching: _Batching


class _Stated(Foreign, rename="camel"):
    """What a record holds in its summary only."""

    index_ready_ms: float
    released_after_close: bool


class _Report(Foreign, rename="camel"):
    revision: str | None
    status: _Status
    provider_metrics: Counters
    summary: _Stated
    runs: tuple[_Run, ...]
    # Our additions. The defaults are A3S's own runner's.
    expected_files: int = 30
    expected_chunks: int | None = 39
    latency_decides: bool = True


def recompute_case(record: JsonObject) -> JsonObject:
    report = codec.decode(record, _Report, "the record")
    status, provider = report.status, report.provider_metrics
    summary: JsonObject = {}
    for mode in ("semantic", "hybrid"):
        quality = metrics.quality([run.rank(mode) for run in report.runs], 0)
        summary |= {
            mode + key[0].upper() + key[1:]: quality[key] for key in ("precisionAt5", "recallAt5", "mrr", "ndcgAt5")
        }
        summary |= metrics.percentiles(mode, (getattr(run, f"{mode}_ms") for run in report.runs))
    amplification = metrics.ratio(provider.document_requests, status.batching.batch_limit_lower_bound)
    summary |= {"documentRequestAmplification": amplification, "nonTextProviderInputs": provider.non_text_inputs}
    files = status.eligible_files == status.indexed_files == report.expected_files
    gates = {
        "revisionLocked": bool(re.fullmatch(REVISION, report.revision or "")),
        "fullCoverage": status.phase == "ready" and files and report.expected_chunks in (None, status.indexed_chunks),
        **{gate: summary[gate] == 1 for gate in RECALL_GATES},
        "readyLatency": report.summary.index_ready_ms <= 5000,
        "queryLatency": (summary["hybridP95Ms"] or 0) <= 1000,
        "requestAmplification": 0 < amplification <= MAX_AMPLIFICATION,
        "nonTextEgress": not provider.non_text_inputs,
        "releasedAfterClose": report.summary.released_after_close,
    }
    gates = {gate: passed and bool(report.runs) for gate, passed in gates.items()}
    return {"summary": summary, "gates": gates, "allGatesPassed": not _failed(gates, report)}


def _failed(gates: dict[str, bool], report: _Report) -> list[str]:
    """Of those that decide."""
    return [gate for gate, ok in gates.items() if not ok and (report.latency_decides or gate not in LATENCY_GATES)]


def mismatches(case: Case | None, record: JsonObject) -> list[str]:
    """How a result differs from its case, or with none from a pass. A negative control may fail only recall gates."""
    report = codec.decode(record, _Report, "the record")
    failed = _failed(recompute_case(record)["gates"], report)
    found = [f"it fails {gate}" for gate in failed if not case or case.expected_qualified or gate not in RECALL_GATES]
    if case is None:
        return found
    missed = sorted(run.task for run in report.runs if not (run.rank("semantic") and run.rank("hybrid")))
    if not failed and not case.expected_qualified:
        found.append("it qualifies, and was expected not to")
    if missed != sorted(case.expected_failed_tasks):
        found.append(f"it misses the tasks {missed}, not {sorted(case.expected_failed_tasks)}")
    if record.get("dimension") != case.dimension:
        found.append(f"its dimension is {record.get('dimension')}, not {case.dimension}")
    return found


def assess(matrix: Matrix, reports: JsonObject) -> JsonObject:
    expectations = {
        case.name: case.name in reports and not mismatches(case, reports[case.name]) for case in matrix.cases
    }
    names = (matrix.comparisons.preferred, matrix.comparisons.challenger)
    pair = [recompute_case(reports[name])["summary"] for name in names if name in reports]
    not_worse = {metric: len(pair) == 2 and pair[0][metric] >= pair[1][metric] for metric in matrix.comparisons.metrics}
    passed = all(expectations.values()) and all(not_worse.values())
    return {"caseExpectations": expectations, "preferredNotWorse": not_worse, "allGatesPassed": passed}


class _Assessment(Foreign, rename="camel"):
    case_expectations: dict[str, bool]
    preferred_not_worse: dict[str, bool]


class _MatrixRecord(Foreign, rename="camel"):
    reports: dict[str, JsonObject]
    assessment: _Assessment
    # Our addition. Without it, what each case was expected to do is not in the record.
    matrix: Matrix | None = None


def recompute_matrix(record: JsonObject) -> JsonObject:
    stored = codec.decode(record, _MatrixRecord, "the record")
    assessment = assess(stored.matrix, stored.reports) if stored.matrix else codec.encode(stored.assessment)
    cases = {name: recompute_case(report) for name, report in stored.reports.items()}
    gates = assessment["caseExpectations"] | assessment["preferredNotWorse"]
    gates["someCaseQualifies"] = any(case["allGatesPassed"] for case in cases.values())
    return {"reports": cases, "assessment": assessment, "gates": gates, "allGatesPassed": all(gates.values())}
