"""`verify`: validate a fixture, or recompute a report. A stored verdict is never believed."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from conformance.contracts.values import JsonObject
from conformance.engine import codec
from conformance.engine.display import plural
from conformance.engine.errors import UsageError
from conformance.engine.files import read_json
from conformance.engine.results import CheckResult, Report, Verdict, overall
from conformance.runner.baseline import read_baseline
from conformance.runner.replay import read_case
from conformance.suites import get_suite
from conformance.suites.pool import fixture as pool
from conformance.suites.retrieval import fixture as retrieval
from conformance.suites.retrieval import metrics

Verifier = Callable[[Path], tuple[Verdict, str]]


def verify(paths: Sequence[Path]) -> Report:
    """One result for each file. A file that is broken, or of no known kind, is bad input."""
    checks = []
    for path in paths:
        data = read_json(path)
        kind = next((kind for kind, (is_one, _) in KINDS.items() if isinstance(data, dict) and is_one(data)), None)
        if kind is None:
            raise UsageError(f"{path}: not a kind of file that verify knows; it knows {', '.join(KINDS)}")
        verdict, words = KINDS[kind][1](path)
        checks.append(CheckResult(f"verify.{kind}", "must", verdict, examples=1, message=f"{path}: {words}"))
    return Report(1, overall(tuple(checks), strict=False, incomplete=False), tuple(checks), "verify")


def _retrieval_fixture(path: Path) -> tuple[Verdict, str]:
    fixture = retrieval.load_fixture(path)
    corpus = fixture.corpus
    counts = f"{corpus.text_file_count} text files, {corpus.expected_chunk_count} chunks"
    return "PASS", f"{fixture.fixture_id} is valid: {counts}, digest {corpus.expected_digest}"


def _pool_fixture(path: Path) -> tuple[Verdict, str]:
    return "PASS", f"{pool.load_fixture(path).fixture_id} is valid"


def _case(path: Path) -> tuple[Verdict, str]:
    return "PASS", f"a valid {read_case(path)[0].suite} case; `conformance replay` runs it"


def _fixed_cases(path: Path) -> tuple[Verdict, str]:
    suite = get_suite(str(read_json(path).get("suite")))
    return "PASS", f"{len(suite.read_cases(path))} valid {suite.name} cases"


def _baseline(path: Path) -> tuple[Verdict, str]:
    return "PASS", f"a valid baseline of {plural(len(read_baseline(path)), 'known failure')}"


def _report(path: Path) -> tuple[Verdict, str]:
    report = codec.read(path, Report)
    if contradictions := list(_contradictions(report)):
        return "FAIL", "; ".join(contradictions)
    return report.verdict, f"its checks give {report.verdict}; what each check observed is taken on trust"


def _contradictions(report: Report) -> Iterator[str]:
    incomplete = report.partial or any(suite.unproven for suite in report.suites) or not report.checks
    if (verdict := overall(report.checks, strict=report.strict, incomplete=incomplete)) != report.verdict:
        yield f"it stores {report.verdict}, but its checks give {verdict}"
    for check in report.checks:
        if check.verdict == "PASS" and (check.findings or not check.examples):
            yield f"{check.id} stores PASS, but has {'a finding' if check.findings else 'no case'}"
    for name, stored in (item for suite in report.suites for item in suite.metrics.items()):
        runs = codec.decode(stored.get("runs"), list[metrics.Ranked], f"the runs of {name}")
        for key, value in metrics.quality(
            [run.expected_path_rank for run in runs], sum(run.result_count for run in runs)
        ).items():
            if stored.get(key) != value:
                yield f"{name} stores {key} {stored.get(key)}, but its runs give {value}"


KINDS: dict[str, tuple[Callable[[JsonObject], bool], Verifier]] = {
    "retrieval-fixture": (retrieval.is_fixture, _retrieval_fixture),
    "pool-fixture": (pool.is_fixture, _pool_fixture),
    "fixed-cases": (lambda data: {"suite", "cases"} <= data.keys(), _fixed_cases),
    "case": (lambda data: {"suite", "input"} <= data.keys(), _case),
    "baseline": (lambda data: "known" in data, _baseline),
    "report": (lambda data: {"verdict", "checks"} <= data.keys(), _report),
}
