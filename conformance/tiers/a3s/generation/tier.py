"""`conformance live generation`: the trials, their record, and what each layer of it shows."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from conformance.contracts.values import JsonObject, Unavailable
from conformance.engine import codec
from conformance.engine.errors import UsageError, suggest
from conformance.engine.fixtures import find_fixtures
from conformance.runner.interruption import INTERRUPTED
from conformance.runner.session import Session
from conformance.tiers.a3s.encoders import Model
from conformance.tiers.a3s.generation import protocol
from conformance.tiers.a3s.generation.cargo import require_cargo
from conformance.tiers.a3s.generation.fixture import Fixture, Task, is_fixture, load_fixture
from conformance.tiers.a3s.generation.protocol import own_script
from conformance.tiers.a3s.generation.summary import FULL_REPETITIONS, RECORD, TIMED, recompute
from conformance.tiers.a3s.generation.trial import Trial, run_trial, slot_name
from conformance.tiers.a3s.records import record_line
from conformance.tiers.a3s.sampling import Sampler, sampling
from conformance.tiers.a3s.workspace import load_model
from conformance.tiers.ledger import digest
from conformance.tiers.modes import Options
from conformance.tiers.outcome import Layer, Outcome, SubjectFailed, TierResult, unproven

RULES = {
    "engine": "The engine returns the evidence, re-indexes only the edit, sends no non-text input, and releases all.",
    "protocol": "The model makes the one search, then one edit of the marker, and nothing else.",
    "completion": "The model's code passes the hidden test, in a sample that is large enough.",
    "latency": "Each p95 is within its ceiling.",
}
_INSUFFICIENT = {
    "revisionLocked": "the embedding revision is not a commit of 40 hex digits",
    "fullTaskMatrix": f"qualifying needs every task, {FULL_REPETITIONS} or more times",
    "statisticalConfidence": "the sample is too small for the Wilson bound",
}


def run_generation(session: Session, options: Options, fixtures: Path | None = None) -> TierResult:
    session.tester("retrieval")  # a subject that does not serve it must not begin a ledger
    fixture = _fixture(fixtures)
    limits, chosen = fixture.evaluation, _chosen(fixture, options.tasks)
    repetitions = limits.default_repetitions if options.repetitions is None else options.repetitions
    if not 1 <= repetitions <= limits.maximum_repetitions:
        raise UsageError(f"--repetitions is {repetitions}; use 1 to {limits.maximum_repetitions}")
    options = replace(options, deadline=options.deadline or limits.turn_timeout_seconds)
    model = Model(fixture.embedding.model, fixture.embedding.revision or "", options.local_files_only)
    plan = [(task, number) for number in range(1, repetitions + 1) for task in chosen]
    slots = [slot_name(*each) for each in plan]
    try:
        require_cargo()
        embedding = _embedding(session, fixture, model)
        with sampling(options, "generation", slots, setup_of(fixture), own_script) as sampler:
            runs = (partial(run_trial, session, sampler, fixture, model, *each) for each in plan)
            trials = [trial for run in runs if (trial := session.unless_interrupted(run, None))]
            session.notes += sampler.notes
    except Unavailable as error:
        return unproven(RULES, str(error))
    record = {
        "schemaVersion": fixture.report_schema_version,
        "fixtureId": fixture.fixture_id,
        "chatModel": sampler.model,
        "provenance": sampler.provenance,
        "latencyDecides": bool(options.route) and sampler.provenance != "scripted",
        **embedding,
        "repetitions": repetitions,
        "taskNames": [task.name for task in chosen],
        "fixtureTaskNames": [task.name for task in fixture.tasks],
        "evaluation": codec.encode(limits),
        "runs": [trial.run for trial in trials],
    }
    record |= recompute(record)
    return TierResult(layers(sampler, trials, record), record_line(RECORD, record))


def setup_of(fixture: Fixture) -> JsonObject:
    """What a replay must have in common with its recording."""
    return {"fixture": digest(fixture), "prompts": digest([protocol.GUIDELINES, *map(protocol.prompt, fixture.tasks)])}


def _fixture(given: Path | None) -> Fixture:
    if given and given.is_file():
        return load_fixture(given)
    paths = find_fixtures(given, "generation fixture", is_fixture)
    if len(found := set(map(load_fixture, paths))) > 1:
        raise UsageError(f"--fixtures {given}: it holds several generation fixtures; name one, such as {paths[0]}")
    return found.pop()


def _chosen(fixture: Fixture, names: Sequence[str]) -> list[Task]:
    known = [task.name for task in fixture.tasks]
    if unknown := [name for name in names if name not in known]:
        raise UsageError(f'there is no task "{unknown[0]}"; {suggest(unknown[0], known)}')
    return [task for task in fixture.tasks if not names or task.name in names]


def _embedding(session: Session, fixture: Fixture, model: Model) -> JsonObject:
    try:
        dimension, load_ms, runtime = load_model(session, model)
    except SubjectFailed as error:  # the subject has not been called yet
        raise Unavailable(f"{model.name} could not be loaded: {error}") from None
    if dimension != fixture.embedding.dimension:
        raise UsageError(f"embedding.dimension is {fixture.embedding.dimension}, but {model.name} gives {dimension}")
    return {
        "embeddingModel": model.name,
        "embeddingRevision": model.revision,
        "embeddingDimension": dimension,
        "embeddingRuntime": runtime,
        "modelLoadMs": load_ms,
        "localFilesOnly": model.local_files_only,
    }


def layers(sampler: Sampler, trials: Sequence[Trial], record: JsonObject) -> dict[str, Layer]:
    def faults(*owners: str) -> list[str]:
        return [f"{t.slot}: {fault.kind} ({fault.reason})" for t in trials for fault in t.faults if fault.of in owners]

    # A trial that the engine spoiled does not count against the model, nor for it.
    spoiled = [trial.slot for trial in trials if any(fault.of == "engine" for fault in trial.faults)]
    unjudged = faults("nobody") + [f"the engine failed in {', '.join(spoiled)}"] * bool(spoiled)
    if len(trials) < len(sampler.ledger.preregistration.slots):
        unjudged.append(INTERRUPTED)
    insufficient = [why for gate, why in _INSUFFICIENT.items() if not record["gates"][gate]]
    open_points = unjudged or ([] if sampler.provenance == "scripted" else insufficient)
    summary = _without_times(record["summary"])
    protocol = {"toolProtocolRate": summary["toolProtocolRate"]}
    return {
        "engine": _engine(trials, faults("engine")),
        "protocol": sampler.model_layer(RULES["protocol"], faults("protocol"), open_points, protocol),
        "completion": sampler.model_layer(RULES["completion"], faults("protocol", "code"), open_points, summary),
        "latency": _latency(record),
    }


def _engine(trials: Sequence[Trial], faults: Sequence[str]) -> Layer:
    details = {trial.slot: _without_times(trial.run) for trial in trials}
    edited = any(trial.run["toolProtocolOk"] and trial.run["workspaceIntegrity"] for trial in trials)
    doubts = [] if edited else ["no trial got as far as a valid edit"]
    return Layer(RULES["engine"], Outcome("PASS", details=details).unless(faults, doubts))


def _latency(record: JsonObject) -> Layer:
    if not record["latencyDecides"]:
        reason = "the record has the times; they decide only a model's --record run"
        return Layer(RULES["latency"], Outcome("UNPROVEN", reason), True)
    missed = {name: record["summary"][f"{name}P95Ms"] for name in TIMED if not record["gates"][f"{name}P95"]}
    slow = [f"{name} p95 is {p95} ms" for name, p95 in missed.items() if p95 is not None]
    doubts = [f"there is no time for {', '.join(missed)}"] if missed else []
    return Layer(RULES["latency"], Outcome("PASS", provenance="live").unless(slow, doubts))


def _without_times(figures: JsonObject) -> JsonObject:
    return {key: value for key, value in figures.items() if not key.endswith("Ms")}
