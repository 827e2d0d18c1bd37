"""Recomputing dsh-learning-bundle's stored acceptance and scenario results."""

from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta

from conformance.contracts.values import Foreign, Json, JsonObject
from conformance.engine import codec
from conformance.engine.results import Verdict
from conformance.tiers.dsh.acceptance.manifest import Layer
from conformance.tiers.dsh.acceptance.scenarios import tally
from conformance.tiers.outcome import Outcome

_LAYER_KEYS = {
    "deterministic_replay": "deterministicReplay",
    "stage_fixture": "stageFixtureCoverage",
    "end_to_end_consumer": "endToEndConsumer",
}


class _Probe(Foreign, rename="camel", omit_defaults=False):
    id: str
    expected: Json
    actual: Json = None


class _Scenario(Foreign, rename="camel"):
    probes: Annotated[tuple[_Probe, ...], Meta(min_length=9, max_length=9)]


class _Matrix(Foreign, rename="camel"):
    scenario_count: int
    probe_count: int
    passed_probe_count: int
    overall: str
    scenarios: tuple[_Scenario, ...]


class _Case(Foreign, rename="camel"):
    id: str
    layer: Layer
    status: Verdict
    evidence: Json = None


class _Implementation(Foreign, rename="camel"):
    available: bool


class _Decision(Foreign, rename="camel"):
    implementation: _Implementation
    cases: Annotated[tuple[_Case, ...], Meta(min_length=1)]
    layers: dict[str, str]
    overall: str


def is_matrix(data: JsonObject) -> bool:
    return {"scenarios", "overall"} <= data.keys()


def verify_matrix(path: Path) -> Outcome:
    found, differing = _matrix(codec.read(path, _Matrix))
    words = "its probes give {overall}, {passedProbeCount}/{probeCount}".format(**found)
    return _outcome(found["overall"], words, differing, "what each probe expected and saw")


def verify_decision(path: Path) -> Outcome:
    stored = codec.read(path, _Decision)
    differing: list[str] = []
    statuses = {case.id: case.status for case in stored.cases}
    for case in stored.cases:
        if isinstance(case.evidence, dict) and is_matrix(case.evidence):
            found, more = _matrix(codec.decode(case.evidence, _Matrix, f"{path}: {case.id}"))
            statuses[case.id], differing = found["overall"], differing + more
    for layer, key in _LAYER_KEYS.items():
        seen = {statuses[case.id] for case in stored.cases if case.layer == layer}
        verdict = (
            "UNPROVEN" if not (seen and stored.implementation.available) else "PASS" if seen == {"PASS"} else "FAIL"
        )
        if stored.layers.get(key) != verdict:
            differing.append(f"it stores {key} {stored.layers.get(key)}, but its cases give {verdict}")
    verdicts = {*statuses.values(), stored.layers.get("stochasticSemanticGate", "UNPROVEN")}
    unproven = not stored.implementation.available or verdicts - {"PASS"} == {"UNPROVEN"}
    overall: Literal["PASS", "FAIL", "UNPROVEN"] = (
        "UNPROVEN" if unproven else "PASS" if verdicts == {"PASS"} else "FAIL"
    )
    if stored.overall != overall:
        differing.append(f"it stores overall {stored.overall}")
    trusted = ("the status of each case but the matrix", "the live sample's status")
    return _outcome(overall, f"its cases give {overall}", differing, *trusted)


def _outcome(verdict: Literal["PASS", "FAIL", "UNPROVEN"], words: str, differing: list[str], *trusted: str) -> Outcome:
    return Outcome("FAIL" if differing else verdict, "; ".join([words, *differing]), "published", on_trust=trusted)


def _matrix(matrix: _Matrix) -> tuple[JsonObject, list[str]]:
    stored = codec.encode(matrix)
    found = tally(stored.pop("scenarios"))
    return found, [f"it stores {key} {value}, not {found[key]}" for key, value in stored.items() if found[key] != value]
