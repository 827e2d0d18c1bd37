"""What the trials show of the engine, of the model, and of speed."""

from collections.abc import Sequence

from conformance.contracts.values import JsonObject
from conformance.runner.interruption import INTERRUPTED
from conformance.tiers.a3s.generation.summary import FULL_REPETITIONS, TIMED
from conformance.tiers.a3s.generation.trial import Trial
from conformance.tiers.a3s.sampling import Sampler
from conformance.tiers.outcome import Layer, Outcome

RULES = {
    "engine": "The engine returns the evidence, re-indexes only the edit, sends no non-text input, and releases all.",
    "protocol": "The model makes the one search, then one edit of the marker, and nothing else.",
    "completion": "The model's code passes the hidden test, in a sample that is large enough.",
    "latency": "Each p95 is within its ceiling.",
}
_TOO_LITTLE = {
    "revisionLocked": "the embedding revision is not a commit of 40 hex digits",
    "fullTaskMatrix": f"qualifying needs every task, {FULL_REPETITIONS} or more times",
    "statisticalConfidence": "the sample is too small for the Wilson bound",
}


def layers(sampler: Sampler, trials: Sequence[Trial], record: JsonObject) -> dict[str, Layer]:
    def faults(*owners: str) -> list[str]:
        return [f"{t.slot}: {fault.kind} ({fault.reason})" for t in trials for fault in t.faults if fault.of in owners]

    # A trial that the engine spoiled does not count against the model, nor for it.
    spoiled = [trial.slot for trial in trials if any(fault.of == "engine" for fault in trial.faults)]
    unjudged = faults("nobody") + [f"the engine failed in {', '.join(spoiled)}"] * bool(spoiled)
    if len(trials) < len(sampler.ledger.preregistration.slots):
        unjudged.append(INTERRUPTED)
    too_little = [why for gate, why in _TOO_LITTLE.items() if not record["gates"][gate]]
    open_points = unjudged or ([] if sampler.provenance == "scripted" else too_little)
    summary = _timeless(record["summary"])
    protocol = {"toolProtocolRate": summary["toolProtocolRate"]}
    return {
        "engine": _engine(trials, faults("engine")),
        "protocol": sampler.model_layer(RULES["protocol"], faults("protocol"), open_points, protocol),
        "completion": sampler.model_layer(RULES["completion"], faults("protocol", "code"), open_points, summary),
        "latency": _latency(record),
    }


def _engine(trials: Sequence[Trial], faults: Sequence[str]) -> Layer:
    details = {trial.slot: _timeless(trial.run) for trial in trials}
    if faults:
        return Layer(RULES["engine"], Outcome("FAIL", "; ".join(faults), details=details))
    if not any(trial.run["toolProtocolOk"] and trial.run["workspaceIntegrity"] for trial in trials):
        return Layer(RULES["engine"], Outcome("UNPROVEN", "no trial got as far as a sound edit", details=details))
    return Layer(RULES["engine"], Outcome("PASS", details=details))


def _latency(record: JsonObject) -> Layer:
    rule = RULES["latency"]
    if not record["latencyDecides"]:
        return Layer(
            rule, Outcome("UNPROVEN", "the record has the times; they decide only a model's --record run"), True
        )
    missed = {name: record["summary"][f"{name}P95Ms"] for name in TIMED if not record["gates"][f"{name}P95"]}
    if slow := [f"{name} p95 is {p95} ms" for name, p95 in missed.items() if p95 is not None]:
        return Layer(rule, Outcome("FAIL", "; ".join(slow), "live"))
    if missed:
        return Layer(rule, Outcome("UNPROVEN", f"there is no time for {', '.join(missed)}", "live"))
    return Layer(rule, Outcome("PASS", provenance="live"))


def _timeless(figures: JsonObject) -> JsonObject:
    return {key: value for key, value in figures.items() if not key.endswith("Ms")}
