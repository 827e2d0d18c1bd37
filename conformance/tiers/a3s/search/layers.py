"""The tier's checks. A failed gate is a FAIL only where something was seen that breaks it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from conformance.contracts.values import JsonObject
from conformance.engine import codec
from conformance.engine.display import show
from conformance.suites.retrieval.index_checks import MAX_AMPLIFICATION
from conformance.suites.retrieval.metrics import TOP
from conformance.tiers.a3s.sampling import Sampler
from conformance.tiers.a3s.search import protocol
from conformance.tiers.a3s.search.summary import Run
from conformance.tiers.a3s.search.trial import Trial
from conformance.tiers.outcome import Layer, Outcome


@dataclass(frozen=True)
class Sample:
    """One fixture's trials, and their record."""

    trials: tuple[Trial, ...]
    record: JsonObject


@dataclass(frozen=True)
class _Rule:
    words: str
    gate: str
    # The summary's figures and the runs' fields that go into the report. None of them is a time.
    figures: tuple[str, ...]
    fields: tuple[str, ...]
    # Whether a trial is evidence for the rule, and if so what in it breaks the rule.
    shows: Callable[[Trial], object]
    fault: Callable[[Trial], str | None]
    of_model: bool = False


def _missed(trial: Trial) -> str | None:
    wanted = trial.task.expected_path
    return None if wanted in trial.paths[:TOP] else f"{wanted} is not in {show(trial.paths)}"


def _as_summed(trial: Trial) -> Run:
    return codec.decode(trial.run(), Run, trial.task.name)


def _amplified(trial: Trial) -> str | None:
    run = _as_summed(trial)
    sent, fewest = run.requests, run.fewest_requests
    return None if 0 < sent <= MAX_AMPLIFICATION * fewest else f"{sent} document requests where {fewest} would do"


def _leaked(trial: Trial) -> str | None:
    count = _as_summed(trial).non_text_inputs
    return f"{count} inputs came from files that are not text" if count else None


def _kept(trial: Trial) -> str | None:
    assert trial.life
    now = trial.life.closed.status
    return None if now.released else f"after close it is {now.phase}, with {now.vector_records} vector records"


_RULES = {
    "completion": _Rule(
        "The model answers every task with the labelled identifier.",
        "taskAccuracy",
        ("taskAccuracy",),
        ("completionCorrect", "totalTokens", "returnedModel"),
        lambda trial: trial.answered,
        lambda trial: protocol.mistake(trial.task, trial.turn),
        of_model=True,
    ),
    "protocol": _Rule(
        "For every task the model makes the one governed search, and no other call.",
        "toolProtocol",
        ("toolProtocolRate",),
        ("toolProtocolOk",),
        lambda trial: trial.answered,
        lambda trial: protocol.breach(trial.task, trial.turn),
        of_model=True,
    ),
    "recall": _Rule(
        "The governed search has the labelled file among its first five hits.",
        "recallAt5",
        ("precisionAt5", "returnedResultPrecision", "recallAt5", "mrr", "ndcgAt5"),
        ("expectedPathRank", "resultCount"),
        lambda trial: not protocol.breach(trial.task, trial.turn),
        _missed,
    ),
    "engine": _Rule(
        "The engine indexes the whole corpus, searches as the fixture asks, and in a replay finds the same.",
        "infrastructure",
        (),
        ("phase", "indexedFiles", "indexedChunks", "vectorRecords", "vectorBytes", "algorithm", "failureKind"),
        lambda trial: trial.faults or (trial.life and not trial.turn.failure),
        lambda trial: ", ".join(trial.faults),
    ),
    "amplification": _Rule(
        f"Indexing takes at most {MAX_AMPLIFICATION:.2f} times the fewest requests that would do.",
        "requestAmplification",
        ("documentRequestAmplification",),
        ("provider",),
        lambda trial: trial.life,
        _amplified,
    ),
    "egress": _Rule(
        "Nothing from a non-text file reaches the embedding provider.",
        "nonTextEgress",
        ("nonTextProviderInputs",),
        (),
        lambda trial: trial.life,
        _leaked,
    ),
    "release": _Rule(
        "A closed session holds no vectors.",
        "releasedAfterClose",
        ("releasedAfterCloseRate",),
        ("releasedAfterClose",),
        lambda trial: trial.life,
        _kept,
    ),
}


def layers(samples: Sequence[Sample], sampler: Sampler) -> dict[str, Layer]:
    return {name: _layer(rule, samples, sampler) for name, rule in _RULES.items()}


def _layer(rule: _Rule, samples: Sequence[Sample], sampler: Sampler) -> Layer:
    failed = (trial for sample in samples if not sample.record["gates"][rule.gate] for trial in sample.trials)
    faults = [f"{trial.task.name}: {why}" for trial in failed if rule.shows(trial) and (why := rule.fault(trial))]
    unseen = [
        f"{trial.task.name}: {trial.turn.cause or 'the governed search was not made alone'}"
        for sample in samples
        for trial in sample.trials
        if not rule.shows(trial)
    ]
    details = {sample.record["fixtureId"]: _details(rule, sample.record) for sample in samples}
    if rule.of_model:
        return sampler.model_layer(rule.words, faults, unseen, details)
    words = "; ".join(faults or unseen)
    outcome = Outcome(
        "FAIL" if faults else "UNPROVEN" if unseen else "PASS", words, sampler.provenance, details=details
    )
    return Layer(rule.words, outcome)


def _details(rule: _Rule, record: JsonObject) -> JsonObject:
    runs = {run["task"]: {key: run[key] for key in rule.fields} for run in record["runs"] if rule.fields}
    return {key: record["summary"][key] for key in rule.figures} | ({"runs": runs} if runs else {})
