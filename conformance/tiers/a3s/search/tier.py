"""`conformance live search`, and its checks. A failed gate is a FAIL only where something was seen that breaks it."""

from collections.abc import Sequence
from pathlib import Path

from conformance.contracts.values import JsonObject, Value
from conformance.engine import codec
from conformance.engine.display import show
from conformance.engine.files import shipped
from conformance.runner.interruption import INTERRUPTED
from conformance.runner.session import Session
from conformance.suites.retrieval.fixture import Fixture, Task, load_fixture, load_fixtures
from conformance.suites.retrieval.index_checks import MAX_AMPLIFICATION
from conformance.suites.retrieval.metrics import TOP
from conformance.tiers.a3s.records import record_line
from conformance.tiers.a3s.sampling import Sampler, sampling
from conformance.tiers.a3s.script import Script, load_script
from conformance.tiers.a3s.search import protocol
from conformance.tiers.a3s.search.summary import RECORD, Run, recompute
from conformance.tiers.a3s.search.trial import Trial, slot, try_task
from conformance.tiers.a3s.turn import NOT_RECORDED, Turn
from conformance.tiers.ledger import digest
from conformance.tiers.modes import Options
from conformance.tiers.outcome import Layer, Outcome, TierResult


class Sample(Value):
    """One fixture's trials, and their record."""

    trials: tuple[Trial, ...]
    record: JsonObject


class _Rule(Value):
    words: str
    gate: str
    # The summary's figures and the runs' fields that go into the report. None of them is a time.
    figures: tuple[str, ...]
    fields: tuple[str, ...]
    of_model: bool = False


_RULES = {
    "completion": _Rule(
        "The model answers every task with the labelled identifier.",
        "taskAccuracy",
        ("taskAccuracy",),
        ("completionCorrect", "totalTokens", "returnedModel"),
        of_model=True,
    ),
    "protocol": _Rule(
        "For every task the model makes the one governed search, and no other call.",
        "toolProtocol",
        ("toolProtocolRate",),
        ("toolProtocolOk",),
        of_model=True,
    ),
    "recall": _Rule(
        "The governed search has the labelled file among its first five hits.",
        "recallAt5",
        ("precisionAt5", "returnedResultPrecision", "recallAt5", "mrr", "ndcgAt5"),
        ("expectedPathRank", "resultCount"),
    ),
    "engine": _Rule(
        "The engine indexes the whole corpus, searches as the fixture asks, and in a replay finds the same.",
        "infrastructure",
        (),
        ("phase", "indexedFiles", "indexedChunks", "vectorRecords", "vectorBytes", "algorithm", "failureKind"),
    ),
    "amplification": _Rule(
        f"Indexing takes at most {MAX_AMPLIFICATION:.2f} times the fewest requests that would do.",
        "requestAmplification",
        ("documentRequestAmplification",),
        ("provider",),
    ),
    "egress": _Rule(
        "Nothing from a non-text file reaches the embedding provider.", "nonTextEgress", ("nonTextProviderInputs",), ()
    ),
    "release": _Rule(
        "A closed session holds no vectors.", "releasedAfterClose", ("releasedAfterCloseRate",), ("releasedAfterClose",)
    ),
}


def _shown(trial: Trial) -> dict[str, str | None]:
    """The rules that the trial is evidence for, each with what breaks it."""
    task, turn = trial.task, trial.turn
    shown: dict[str, str | None] = {}
    breach = protocol.breach(task, turn)
    if trial.answered:
        shown |= {"completion": protocol.mistake(task, turn), "protocol": breach}
    if not breach:
        found = task.expected_path in trial.paths[:TOP]
        shown["recall"] = None if found else f"{task.expected_path} is not in {show(trial.paths)}"
    if trial.faults or (trial.stages and not turn.failure):
        shown["engine"] = ", ".join(trial.faults)
    if trial.stages:
        run, now = codec.decode(trial.run(), Run, task.name), trial.stages.closed.status
        sent, fewest, leaked = run.requests, run.fewest_requests, run.non_text_inputs
        thrifty = 0 < sent <= MAX_AMPLIFICATION * fewest
        shown["amplification"] = None if thrifty else f"{sent} document requests where {fewest} would do"
        shown["egress"] = f"{leaked} inputs came from files that are not text" if leaked else None
        kept = f"after close it is {now.phase}, with {now.vector_records} vector records"
        shown["release"] = None if now.released else kept
    return shown


def _layer(name: str, samples: Sequence[Sample], sampler: Sampler) -> Layer:
    rule, faults, unseen = _RULES[name], [], []
    for sample in samples:
        for trial in sample.trials:
            if name not in (shown := _shown(trial)):
                unseen.append(f"{trial.task.name}: {trial.turn.cause or 'the governed search was not made alone'}")
            elif shown[name] and not sample.record["gates"][rule.gate]:
                faults.append(f"{trial.task.name}: {shown[name]}")
    details = {sample.record["fixtureId"]: _details(rule, sample.record) for sample in samples}
    if rule.of_model:
        return sampler.model_layer(rule.words, faults, unseen, details)
    return Layer(rule.words, Outcome("PASS", "", sampler.provenance, details=details).unless(faults, unseen))


def _details(rule: _Rule, record: JsonObject) -> JsonObject:
    runs = {run["task"]: {key: run[key] for key in rule.fields} for run in record["runs"] if rule.fields}
    return {key: record["summary"][key] for key in rule.figures} | ({"runs": runs} if runs else {})


def run_search(session: Session, options: Options, fixtures: Path | None = None) -> TierResult:
    """Each fixture in the folder has a record of its own."""
    session.tester("retrieval")  # a subject that does not serve it must not begin a ledger
    chosen = load_fixtures(fixtures) if fixtures else [load_fixture(shipped("fixtures") / "retrieval-basic.json")]
    tasks = [task for fixture in chosen for task in fixture.tasks]
    slots = [slot(fixture, task) for fixture in chosen for task in fixture.tasks]
    setup = {"fixtures": digest(chosen), "prompts": digest([protocol.GUIDELINES, *map(protocol.prompt, tasks)])}
    with sampling(options, "search", slots, setup, lambda: _own_script(session, tasks)) as sampler:
        trials = [tuple(_trial(session, sampler, fixture, task) for task in fixture.tasks) for fixture in chosen]
        session.notes += sampler.notes
        samples = [Sample(each, _record(each, sampler)) for each in trials]
        layers = {name: _layer(name, samples, sampler) for name in _RULES}
        return TierResult(layers, "\n".join(record_line(RECORD, each.record) for each in samples))


def _trial(session: Session, sampler: Sampler, fixture: Fixture, task: Task) -> Trial:
    untried = Trial(fixture, task, Turn(failure=NOT_RECORDED, cause=INTERRUPTED))
    return session.unless_interrupted(lambda: try_task(session, sampler, fixture, task), untried)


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
