"""`embeddings`: run the matrix, or one model, and judge it."""

import os
import re
from collections.abc import Mapping

from msgspec.structs import replace

from conformance.contracts.values import JsonObject, Unavailable
from conformance.engine import codec
from conformance.engine.display import plural, show
from conformance.engine.errors import UsageError, suggest
from conformance.engine.results import Report
from conformance.runner.interruption import INTERRUPTED
from conformance.runner.session import Session
from conformance.runner.settings import Settings
from conformance.suites.retrieval.fixture import load_fixtures
from conformance.tiers.a3s.embeddings import assessment
from conformance.tiers.a3s.embeddings.matrix import REVISION, Case, Rerank, load_matrix
from conformance.tiers.a3s.embeddings.running import Trial
from conformance.tiers.a3s.encoders import Model
from conformance.tiers.a3s.records import record_line
from conformance.tiers.credentials import Access
from conformance.tiers.outcome import Outcome, SubjectFailed

MATRIX_RECORD, CASE_RECORD = "WSR_REAL_EMBEDDING_MATRIX", "WSR_REAL_EMBEDDING_EVAL"


def run_matrix(
    settings: Settings, substitutes: Mapping[str, str], *, local_files_only: bool = False, qualify: bool = False
) -> tuple[Report, list[str]]:
    """The report, and the record's line. `substitutes` gives cases another revision, by name."""
    matrix, fixture = load_matrix(settings.fixtures_folder)
    names = [case.name for case in matrix.cases]
    for name, revision in substitutes.items():
        if name not in names:
            raise UsageError(f'--substitute names the case "{name}"; {suggest(name, names)}')
        _require_commit("--substitute", revision)
    reports: JsonObject = {}
    with _session(settings) as session:
        trial, checks = Trial(session, fixture, qualify), []
        for case in matrix.cases:
            revision = substitutes.get(case.name, case.revision)
            model = Model(case.model, revision, local_files_only, case.query_prefix, case.passage_prefix)
            outcome, report = _attempt(trial, model, case.rerank, case)
            reports |= {case.name: report} if report else {}
            outcome = replace(outcome, substitute=model.revision if model.revision != case.revision else None)
            rule = "The case qualifies, or fails, as the matrix expects."
            checks.append(outcome.result(f"embeddings.{case.name}", rule))
        found = assessment.assess(matrix, reports)
        pair = (matrix.comparisons.preferred, matrix.comparisons.challenger)
        comparison = Outcome("UNPROVEN", "it needs both of its cases")
        if all(name in reports for name in pair):
            figures = (
                f"{m} {reports[pair[0]]['summary'][m]:.4f} against {reports[pair[1]]['summary'][m]:.4f}"
                for m in matrix.comparisons.metrics
            )
            not_worse = all(found["preferredNotWorse"].values())
            comparison = Outcome("PASS" if not_worse else "FAIL", ", ".join(figures), "live")
        rule = "The preferred case is no worse than its challenger."
        checks.append(comparison.result("embeddings.preferred-not-worse", rule))
        record = {
            "schemaVersion": 1,
            "matrixId": matrix.matrix_id,
            "sourceFixtureId": matrix.source_fixture_id,
            "localFilesOnly": local_files_only,
            "matrix": codec.encode(matrix),
            "substitutes": dict(substitutes),
            "reports": reports,
            "assessment": found,
            "allGatesPassed": found["allGatesPassed"],
        }
        return session.conclude(checks, record), [record_line(MATRIX_RECORD, record)]


def run_model(settings: Settings, model: Model, rerank: Rerank, *, qualify: bool = False) -> tuple[Report, list[str]]:
    """One model, on each fixture whose labels hold for any ranking."""
    _require_commit("--revision", model.revision)
    fixtures = load_fixtures(settings.fixtures_folder)
    fixtures = [one for one in fixtures if not any(task.expected_hits for task in one.tasks)] or fixtures
    with _session(settings) as session:
        results = {one.fixture_id: _attempt(Trial(session, one, qualify), model, rerank, None) for one in fixtures}
        checks = (
            outcome.result(f"embeddings.{name}", "The model passes every gate.")
            for name, (outcome, _) in results.items()
        )
        reports = {name: report for name, (_, report) in results.items() if report}
        lines = [record_line(CASE_RECORD, one) for one in reports.values()]
        return session.conclude(checks, {"reports": reports}), lines


def _attempt(trial: Trial, model: Model, rerank: Rerank, case: Case | None) -> tuple[Outcome, JsonObject | None]:
    try:
        report = trial.session.unless_interrupted(lambda: trial.run(model, rerank), None)
    except Unavailable as error:
        way_out = f"; --substitute {case.name}=REVISION runs another" if case and model.revision in str(error) else ""
        return Outcome("UNPROVEN", f"{error}{way_out}"), None
    except SubjectFailed as error:
        return Outcome("FAIL", f"the subject {error}", "live"), None
    if report is None:
        return Outcome("UNPROVEN", INTERRUPTED), None
    faults = assessment.mismatches(case, report)
    ranks = (
        f"{mode} ranks {'/'.join(str(run[f'{mode}Rank'] or '–') for run in report['runs'])}"
        for mode in ("semantic", "hybrid")
    )
    size = [f"{count:,} vector bytes"] if (count := report["status"]["vectorBytes"]) else []
    words = ", ".join(["qualified" if report["allGatesPassed"] else "not qualified", *ranks, *size])
    if (cut := report["truncation"])["chunks"]:
        words += f"; the model truncated {plural(cut['chunks'], 'chunk')} at {cut['maxTokens']} tokens"
        words += f", in {show(cut['paths'])}" * bool(cut["paths"])
    return Outcome("FAIL" if faults else "PASS", "; ".join([words, *faults]), "live"), report


def _session(settings: Settings) -> Session:
    return Session(settings.alone(), Access().scrubbed(os.environ))


def _require_commit(option: str, revision: str) -> None:
    if not re.fullmatch(REVISION, revision):
        raise UsageError(
            f'{option} has the revision "{revision}"; give a commit of 40 hex digits, since a name can move'
        )
