"""`verify`: validate a fixture, or recompute a report. A stored verdict is never believed."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from conformance.contracts.values import Json, JsonObject
from conformance.engine import codec
from conformance.engine.display import plural
from conformance.engine.errors import UsageError
from conformance.engine.files import read_json
from conformance.engine.results import CheckResult, Report, overall
from conformance.reports import merge
from conformance.runner.baseline import read_baseline
from conformance.runner.replay import read_case, suite_named_in
from conformance.suites.pool import fixture as pool
from conformance.suites.retrieval import fixture as retrieval
from conformance.suites.retrieval import metrics
from conformance.tiers.a3s import generation, logs, modes
from conformance.tiers.a3s.embeddings import matrix
from conformance.tiers.a3s.script import load_script
from conformance.tiers.dsh import assembly, learning
from conformance.tiers.dsh.acceptance import manifest, published
from conformance.tiers.outcome import Outcome

Verifier = Callable[[Path], Outcome]


def verify(paths: Sequence[Path]) -> Report:
    """One result for each file. A file that is broken, or of no known kind, is bad input."""
    checks: list[CheckResult] = []
    for path in paths:
        if records := logs.read_records(path):
            outcomes = ((record, record.outcome()) for record in records)
            checks += [
                replace(one, message=f"{record.place}: {one.message}").result(f"verify.{record.tier}-record")
                for record, one in outcomes
            ]
            continue
        codec.refuse_newer(data := _document(path), str(path))  # a later release's file may have other marks
        kind = next((kind for kind, (is_one, _) in KINDS.items() if isinstance(data, dict) and is_one(data)), None)
        if kind is None:
            raise UsageError(f"{path}: not a kind of file that verify knows; it knows {', '.join(KINDS)}")
        outcome = KINDS[kind][1](path)
        checks.append(replace(outcome, message=f"{path}: {outcome.message}").result(f"verify.{kind}"))
    return Report(1, overall(tuple(checks), strict=False, incomplete=False), tuple(checks), "verify")


def _document(path: Path) -> Json:
    try:
        return read_json(path)
    except UsageError as error:
        if "not valid JSON" in str(error) and path.suffix.lower() != ".json":
            raise UsageError(f"{error}; nor is it a log with a WSR_*= record") from None
        raise


def _retrieval_fixture(path: Path) -> Outcome:
    fixture = retrieval.load_fixture(path)
    corpus = fixture.corpus
    counts = f"{corpus.text_file_count} text files, {corpus.expected_chunk_count} chunks"
    return Outcome("PASS", f"{fixture.fixture_id} is valid: {counts}, digest {corpus.expected_digest}")


def _pool_fixture(path: Path) -> Outcome:
    return Outcome("PASS", f"{pool.load_fixture(path).fixture_id} is valid")


def _generation_fixture(path: Path) -> Outcome:
    fixture = generation.load_fixture(path)
    return Outcome("PASS", f"{fixture.fixture_id} is valid: the digests of its {len(fixture.tasks)} tasks match")


def _matrix(path: Path) -> Outcome:
    found, fixture = matrix.read_matrix(path, path.parent)
    return Outcome("PASS", f"{found.matrix_id} is valid: {len(found.cases)} cases on {fixture.fixture_id}")


def _manifest(path: Path) -> Outcome:
    return Outcome("PASS", f"a valid manifest of {len(codec.read(path, manifest.Manifest).cases)} cases")


def _scenarios(path: Path) -> Outcome:
    return Outcome("PASS", f"{len(codec.read(path, manifest.Scenarios).scenarios)} valid scenarios")


def _case(path: Path) -> Outcome:
    return Outcome("PASS", f"a valid {read_case(path)[0].suite} case; `conformance replay` runs it")


def _fixed_cases(path: Path) -> Outcome:
    suite = suite_named_in(path, read_json(path)["suite"])
    return Outcome("PASS", f"{len(suite.read_cases(path))} valid {suite.name} cases")


def _baseline(path: Path) -> Outcome:
    return Outcome("PASS", f"a valid baseline of {plural(len(read_baseline(path)), 'known failure')}")


def _script(path: Path) -> Outcome:
    return Outcome("PASS", f"a valid script for {plural(len(load_script(path).entries), 'prompt')}")


def _recording(path: Path) -> Outcome:
    ledger = modes.read_ledger(path)
    plan = ledger.preregistration
    turns = f"{len(ledger.attempts)} of {len(plan.slots)} turns"
    return Outcome(
        "PASS" if ledger.finished else "UNPROVEN",
        f"an unbroken ledger of {turns}; `conformance live {plan.tier} --evidence` judges them",
        modes.origin(ledger),
    )


def _comparison(path: Path) -> Outcome:
    stored = codec.read(path, merge.Comparison)
    found = merge.compare(stored.reports)
    contradictions = [words for report in stored.reports for words in _contradictions(report, path)]
    if (stored.verdict, stored.differences) != (found.verdict, found.differences):
        contradictions.append("it stores another verdict or other differences than its reports give")
    verdict = "FAIL" if contradictions else "UNPROVEN" if found.verdict == "NOT_CLAIMED" else found.verdict
    words = f"its reports give {found.verdict}, with {plural(len(found.differences), 'difference')}"
    return Outcome(verdict, "; ".join([words, *contradictions]), on_trust=("what each check observed",))


def _report(path: Path) -> Outcome:
    report = codec.read(path, Report)
    if contradictions := list(_contradictions(report, path)):
        return Outcome("FAIL", "; ".join(contradictions))
    verdict = "UNPROVEN" if report.verdict == "NOT_CLAIMED" else report.verdict
    return Outcome(
        verdict, f"the file is consistent, and its checks give {verdict}", on_trust=("what each check observed",)
    )


def _contradictions(report: Report, path: Path) -> Iterator[str]:
    if report.recomputed != report.verdict:
        yield f"it stores {report.verdict}, but its checks give {report.recomputed}"
    for check in report.checks:
        if check.verdict == "PASS" and (check.findings or not check.examples):
            yield f"{check.id} stores PASS, but has {'a finding' if check.findings else 'no case'}"
    for name, stored in (item for suite in report.suites for item in suite.metrics.items()):
        runs = codec.decode(stored.get("runs"), list[metrics.Ranked], f"{path}: the runs of {name}")
        for key, value in metrics.quality(
            [run.expected_path_rank for run in runs], sum(run.result_count for run in runs)
        ).items():
            if stored.get(key) != value:
                yield f"{name} stores {key} {stored.get(key)}, but its runs give {value}"


KINDS: dict[str, tuple[Callable[[JsonObject], bool], Verifier]] = {
    "retrieval-fixture": (retrieval.is_fixture, _retrieval_fixture),
    "pool-fixture": (pool.is_fixture, _pool_fixture),
    "generation-fixture": (generation.is_fixture, _generation_fixture),
    "embedding-matrix": (matrix.is_matrix, _matrix),
    "learning-manifest": (manifest.is_manifest, _manifest),
    "learning-scenarios": (manifest.is_scenarios, _scenarios),
    "learning-matrix": (published.is_matrix, published.verify_matrix),
    "learning-decision": (published.is_decision, published.verify_decision),
    "learning-sample": (learning.is_sample, learning.verify_sample),
    "transcript": (assembly.is_transcript, assembly.verify_transcript),
    "recording": (modes.is_recording, _recording),
    "script": (lambda data: "entries" in data, _script),
    "fixed-cases": (lambda data: {"suite", "cases"} <= data.keys(), _fixed_cases),
    "case": (lambda data: {"suite", "input"} <= data.keys(), _case),
    "baseline": (lambda data: "known" in data, _baseline),
    "comparison": (merge.is_comparison, _comparison),
    "report": (lambda data: {"verdict", "checks"} <= data.keys(), _report),
}
