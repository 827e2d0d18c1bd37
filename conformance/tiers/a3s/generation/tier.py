"""`conformance live generation`: the trials, their record, and what each layer of it shows."""

import dataclasses
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from conformance.contracts.values import JsonObject, Unavailable
from conformance.engine import codec
from conformance.engine.errors import UsageError, suggest
from conformance.engine.fixtures import find_fixtures
from conformance.runner.session import Session
from conformance.tiers.a3s.encoders import Model
from conformance.tiers.a3s.generation import protocol
from conformance.tiers.a3s.generation.cargo import require_cargo
from conformance.tiers.a3s.generation.fixture import Fixture, Task, is_fixture, load_fixture
from conformance.tiers.a3s.generation.layers import RULES, layers
from conformance.tiers.a3s.generation.standin import own_script
from conformance.tiers.a3s.generation.summary import RECORD, recompute
from conformance.tiers.a3s.generation.trial import Trial, run_trial, slot_name
from conformance.tiers.a3s.records import record_line
from conformance.tiers.a3s.sampling import Sampler, sampling
from conformance.tiers.a3s.workbench import load_model
from conformance.tiers.ledger import digest
from conformance.tiers.modes import Mode, Record, Replay
from conformance.tiers.outcome import SubjectFailed, TierResult, unproven

WARNING = "warning: model-written Rust code will be compiled and run with your rights, and without a sandbox"


def run_generation(
    session: Session,
    mode: Mode,
    fixtures: Path | None = None,
    repetitions: int | None = None,
    tasks: tuple[str, ...] = (),
    local_files_only: bool = False,
) -> TierResult:
    session.bench("retrieval")  # a subject that does not serve it must not begin a ledger
    fixture = _fixture(fixtures)
    limits, chosen = fixture.evaluation, _chosen(fixture, tasks)
    repetitions = limits.default_repetitions if repetitions is None else repetitions
    if not 1 <= repetitions <= limits.maximum_repetitions:
        raise UsageError(f"--repetitions is {repetitions}; use 1 to {limits.maximum_repetitions}")
    if isinstance(mode, Replay) and not mode.path.exists():
        return unproven(
            RULES, f"there is no recording at {mode.path}; make one with: conformance live generation --record"
        )
    if not isinstance(mode, Replay) and mode.deadline is None:
        mode = dataclasses.replace(mode, deadline=limits.turn_timeout_seconds)
    model = Model(fixture.embedding.model, fixture.embedding.revision or "", local_files_only)
    plan = [(task, number) for number in range(1, repetitions + 1) for task in chosen]
    setup = {"fixture": digest(fixture), "prompts": digest([protocol.GUIDELINES, *map(protocol.prompt, fixture.tasks)])}
    try:
        require_cargo()
        embedding = _embedding(session, fixture, model)
        with sampling(mode, "generation", [slot_name(*each) for each in plan], setup, own_script) as sampler:
            print(WARNING, file=sys.stderr, flush=True)
            trials = list(_trials(session, sampler, fixture, model, plan))
    except Unavailable as error:
        return unproven(RULES, str(error))
    record = {
        "schemaVersion": fixture.report_schema_version,
        "fixtureId": fixture.fixture_id,
        "chatModel": sampler.model,
        "provenance": sampler.provenance,
        "latencyDecides": isinstance(mode, Record) and sampler.provenance != "scripted",
        **embedding,
        "repetitions": repetitions,
        "taskNames": [task.name for task in chosen],
        "fixtureTaskNames": [task.name for task in fixture.tasks],
        "evaluation": codec.encode(limits),
        "runs": [trial.run for trial in trials],
    }
    record |= recompute(record)
    return TierResult(layers(sampler, trials, record), record_line(RECORD, record))


def _trials(
    session: Session, sampler: Sampler, fixture: Fixture, model: Model, plan: Sequence[tuple[Task, int]]
) -> Iterator[Trial]:
    """Ctrl-C keeps the trials that have ended."""
    try:
        for task, repetition in plan:
            yield run_trial(session, sampler, fixture, model, task, repetition)
    except KeyboardInterrupt:
        session.interrupted = True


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
