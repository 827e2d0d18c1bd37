"""`conformance live search`."""

from collections.abc import Sequence
from pathlib import Path

from conformance.contracts.values import JsonObject
from conformance.engine import codec
from conformance.engine.files import shipped
from conformance.runner.interruption import INTERRUPTED, unless_interrupted
from conformance.runner.session import Session
from conformance.suites.retrieval.fixture import Fixture, Task, load_fixture, load_fixtures
from conformance.tiers.a3s.records import record_line
from conformance.tiers.a3s.sampling import Sampler, sampling
from conformance.tiers.a3s.script import Script, load_script
from conformance.tiers.a3s.search import protocol
from conformance.tiers.a3s.search.layers import Sample, layers
from conformance.tiers.a3s.search.summary import RECORD, recompute
from conformance.tiers.a3s.search.trial import Trial, slot, try_task
from conformance.tiers.a3s.turn import NOT_RECORDED, Turn
from conformance.tiers.ledger import digest
from conformance.tiers.modes import Mode
from conformance.tiers.outcome import TierResult


def run_search(session: Session, mode: Mode, *, fixtures: Path | None) -> TierResult:
    """Each fixture in the folder has a record of its own."""
    session.bench("retrieval")  # a subject that does not serve it must not begin a ledger
    chosen = load_fixtures(fixtures) if fixtures else [load_fixture(shipped("fixtures") / "retrieval-basic.json")]
    tasks = [task for fixture in chosen for task in fixture.tasks]
    slots = [slot(fixture, task) for fixture in chosen for task in fixture.tasks]
    setup = {"fixtures": digest(chosen), "prompts": digest([protocol.GUIDELINES, *map(protocol.prompt, tasks)])}
    with sampling(mode, "search", slots, setup, lambda: _own_script(session, tasks)) as sampler:
        trials = [tuple(_trial(session, sampler, fixture, task) for task in fixture.tasks) for fixture in chosen]
        samples = [Sample(each, _record(each, sampler)) for each in trials]
        return TierResult(layers(samples, sampler), "\n".join(record_line(RECORD, each.record) for each in samples))


def _trial(session: Session, sampler: Sampler, fixture: Fixture, task: Task) -> Trial:
    untried = Trial(fixture, task, Turn(failure=NOT_RECORDED, cause=INTERRUPTED))
    return unless_interrupted(session, lambda: try_task(session, sampler, fixture, task), untried)


def _own_script(session: Session, tasks: Sequence[Task]) -> Script:
    script = load_script(shipped("fixtures") / "scripts" / "search.json")
    if unknown := [task for task in tasks if not script.entry_for(protocol.prompt(task))]:
        session.notes.append(f"the stand-in's moves for {len(unknown)} tasks were derived from the fixture's labels")
    return Script(1, (*script.entries, *protocol.entries_from_labels(unknown)))


def _record(trials: Sequence[Trial], sampler: Sampler) -> JsonObject:
    fixture = trials[0].fixture
    record = {
        "schemaVersion": fixture.report_schema_version,
        "fixtureId": fixture.fixture_id,
        "fixtureDigest": fixture.corpus.expected_digest,
        "sdk": "conformance-kit",
        "provenance": sampler.provenance,
        "chatModel": sampler.model,
        "chunking": codec.encode(fixture.chunking),
        "rerank": codec.encode(fixture.rerank),
        "runs": [trial.run() for trial in trials],
    }
    return record | recompute(record)
