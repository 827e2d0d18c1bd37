"""`verify`: validate a fixture, or recompute a report. A stored verdict is never believed."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from conformance.contracts.values import Json, JsonObject, Value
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
from conformance.tiers.a3s.embeddings import matrix as embeddings
from conformance.tiers.a3s.generation import fixture as generation
from conformance.tiers.a3s.logs import read_records
from conformance.tiers.a3s.sampling import is_recording, origin, read_ledger
from conformance.tiers.a3s.script import load_script
from conformance.tiers.dsh.acceptance.manifest import Manifest, Scenarios, is_manifest
from conformance.tiers.dsh.acceptance.published import is_matrix, verify_decision, verify_matrix
from conformance.tiers.dsh.assembly.reading import is_transcript, verify_transcript
from conformance.tiers.dsh.learning.reading import is_sample, verify_sample
from conformance.tiers.outcome import Outcome


class Format(Value):
    """A kind of JSON file that `verify` knows."""

    matches: Callable[[JsonObject], bool]
    # A file with no verdict of its own gives only the words for a pass. A broken one raises UsageError.
    verify: Callable[[Path], Outcome | str]


def verify(paths: Sequence[Path]) -> Report:
    """One result for each file. A file that is broken, or of no known kind, is bad input."""
    checks: list[CheckResult] = []
    for path in paths:
        if records := read_records(path):
            checks += [record.result() for record in records]
            continue
        codec.refuse_newer(data := _document(path), str(path))  # a later release's file may have other marks
        kind = next((kind for kind, one in KINDS.items() if isinstance(data, dict) and one.matches(data)), None)
        if kind is None:
            raise UsageError(f"{path}: not a kind of file that verify knows; it knows {', '.join(KINDS)}")
        found = KINDS[kind].verify(path)
        outcome = Outcome("PASS", found) if isinstance(found, str) else found
        checks.append(outcome.about(path).result(f"verify.{kind}"))
    return Report(1, overall(tuple(checks), strict=False, incomplete=False), tuple(checks), "verify")


def _document(path: Path) -> Json:
    try:
        return read_json(path)
    except UsageError as error:
        if "not valid JSON" in str(error) and path.suffix.lower() != ".json":
            raise UsageError(f"{error}; nor is it a log with a WSR_*= record") from None
        raise


def _retrieval_fixture(path: Path) -> str:
    fixture = retrieval.load_fixture(path)
    corpus = fixture.corpus
    counts = f"{corpus.text_file_count} text files, {corpus.expected_chunk_count} chunks"
    return f"{fixture.fixture_id} is valid: {counts}, digest {corpus.expected_digest}"


def _generation_fixture(path: Path) -> str:
    fixture = generation.load_fixture(path)
    return f"{fixture.fixture_id} is valid: the digests of its {len(fixture.tasks)} tasks match"


def _matrix(path: Path) -> str:
    found, fixture = embeddings.read_matrix(path, path.parent)
    return f"{found.matrix_id} is valid: {len(found.cases)} cases on {fixture.fixture_id}"


def _recording(path: Path) -> Outcome:
    ledger = read_ledger(path)
    plan = ledger.preregistration
    turns = f"{len({entry.slot for entry in ledger.attempts})} of {len(plan.slots)} turns"
    words = f"an unbroken ledger of {turns}; `conformance live {plan.tier} --evidence` judges them"
    return Outcome("PASS" if ledger.finished else "UNPROVEN", words, origin(ledger))


def _fixed_cases(path: Path) -> str:
    suite = suite_named_in(path, read_json(path)["suite"])
    return f"{len(suite.read_cases(path))} valid {suite.name} cases"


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
    words = f"the file is consistent, and its checks give {verdict}"
    return Outcome(verdict, words, on_trust=("what each check observed",))


def _contradictions(report: Report, path: Path) -> Iterator[str]:
    if report.recomputed != report.verdict:
        yield f"it stores {report.verdict}, but its checks give {report.recomputed}"
    for check in report.checks:
        if check.verdict == "PASS" and (check.findings or not check.examples):
            yield f"{check.id} stores PASS, but has {'a finding' if check.findings else 'no case'}"
    for name, stored in (item for suite in report.suites for item in suite.metrics.items()):
        runs = codec.decode(stored.get("runs"), list[metrics.Ranked], f"{path}: the runs of {name}")
        quality = metrics.quality([run.expected_path_rank for run in runs], sum(run.result_count for run in runs))
        for key, value in quality.items():
            if stored.get(key) != value:
                yield f"{name} stores {key} {stored.get(key)}, but its runs give {value}"


KINDS: dict[str, Format] = {
    "retrieval-fixture": Format(retrieval.is_fixture, _retrieval_fixture),
    "pool-fixture": Format(pool.is_fixture, lambda path: f"{pool.load_fixture(path).fixture_id} is valid"),
    "learning-manifest": Format(
        is_manifest, lambda path: f"a valid manifest of {len(codec.read(path, Manifest).cases)} cases"
    ),
    "learning-scenarios": Format(
        lambda data: "scenarios" in data and "overall" not in data,
        lambda path: f"{len(codec.read(path, Scenarios).scenarios)} valid scenarios",
    ),
    "learning-matrix": Format(is_matrix, verify_matrix),
    "learning-decision": Format(lambda data: {"cases", "layers", "overall"} <= data.keys(), verify_decision),
    "learning-sample": Format(is_sample, verify_sample),
    "transcript": Format(is_transcript, verify_transcript),
    "generation-fixture": Format(generation.is_fixture, _generation_fixture),
    "embedding-matrix": Format(embeddings.is_matrix, _matrix),
    "recording": Format(is_recording, _recording),
    "script": Format(
        lambda data: "entries" in data,
        lambda path: f"a valid script for {plural(len(load_script(path).entries), 'prompt')}",
    ),
    "fixed-cases": Format(lambda data: {"suite", "cases"} <= data.keys(), _fixed_cases),
    "case": Format(
        lambda data: {"suite", "input"} <= data.keys(),
        lambda path: f"a valid {read_case(path)[0].suite} case; `conformance replay` runs it",
    ),
    "baseline": Format(
        lambda data: "known" in data,
        lambda path: f"a valid baseline of {plural(len(read_baseline(path)), 'known failure')}",
    ),
    "comparison": Format(merge.is_comparison, _comparison),
    "report": Format(lambda data: {"verdict", "checks"} <= data.keys(), _report),
}
