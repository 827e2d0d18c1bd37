"""Whole trials: a scripted chat model, real embeddings and real cargo."""

import json

import pytest
from msgspec.structs import replace

from conformance.engine import codec
from conformance.engine.files import shipped
from conformance.runner.session import Session
from conformance.runner.settings import Settings
from conformance.tiers.a3s.generation import protocol
from conformance.tiers.a3s.generation.fixture import load_fixture
from conformance.tiers.a3s.generation.protocol import own_script
from conformance.tiers.a3s.generation.summary import recompute
from conformance.tiers.a3s.generation.tier import run_generation
from conformance.tiers.a3s.script import Entry, Script
from conformance.tiers.modes import Options
from conformance.tiers.route import Route
from conformance.tiers.scripted import ScriptedModel

pytestmark = pytest.mark.embeddings

PATH = shipped("fixtures") / "generation.json"
TASK = load_fixture(PATH).tasks[0]
ONE = {"repetitions": 1, "tasks": (TASK.name,)}
SEARCH, EDIT, DONE = own_script().entry_for(protocol.prompt(TASK)).moves
BLIND_EDIT, BLIND_DONE = replace(EDIT, evidence=()), replace(DONE, evidence=())
SOUND = {"engine": "PASS", "protocol": "UNPROVEN", "completion": "UNPROVEN", "latency": "UNPROVEN"}


@pytest.fixture(scope="module")
def session(sandbox):
    with Session(Settings(jobs=1)) as session:
        yield session


def record_of(result):
    name, _, text = result.record.partition("=")
    assert name == "WSR_GENERATION_EVAL", result.layers
    return json.loads(text)


def verdicts(result):
    return {name: layer.outcome.verdict for name, layer in result.layers.items()}


def edit(**changes):
    return replace(EDIT, arguments=EDIT.arguments | changes)


def test_nine_scripted_trials(session):
    result = run_generation(session, Options(scripted=True))
    record = record_of(result)
    assert verdicts(result) == SOUND
    assert session.conclude((layer.result(name) for name, layer in result.layers.items()), {}).verdict == "PASS"
    summary = record["summary"]
    assert (summary["passed"], round(summary["wilsonLowerBound95"], 4)) == (9, 0.7008)
    assert (summary["evidenceRecallAt5"], summary["documentProviderRequests"]) == (1, 18)
    keys = ("initialSourceRevision", "postEditSourceRevision", "initialVectorRevision", "postEditVectorRevision")
    assert {tuple(run[key] for key in keys) for run in record["runs"]} == {(1, 2, 24, 26)}
    assert all(held for gate, held in record["gates"].items() if not gate.endswith("P95"))
    assert (record["provenance"], record["latencyDecides"]) == ("scripted", False)
    assert recompute(record).items() <= record.items()


def test_the_local_models_sample_replays(session):
    path = shipped("fixtures") / "samples/SmolLM2-1.7B-Instruct/live-generation.json"
    result = run_generation(session, Options(evidence=path, repetitions=1))
    record = record_of(result)
    assert verdicts(result) == {"engine": "UNPROVEN", "protocol": "FAIL", "completion": "FAIL", "latency": "UNPROVEN"}
    assert [run["failureKind"] for run in record["runs"]] == ["ToolProtocolViolation"] * 3
    assert record["provenance"] == "recorded"


def test_upstream_tasks(session, upstream):
    result = run_generation(session, Options(scripted=True, repetitions=1), fixtures=upstream / "a3s")
    assert verdicts(result) == SOUND
    assert [(run["passed"], run["indexedChunks"]) for run in record_of(result)["runs"]] == [
        (True, 24),
        (True, 24),
        (True, 32),
    ]


@pytest.mark.parametrize(
    ("moves", "kind", "reason"),
    [
        (
            (SEARCH, edit(file_path="src/replay_buffer.rs", old_string="48"), DONE),
            "ToolProtocolViolation",
            'edit was given file_path "src/replay_buffer.rs" in place of "src/solution.rs"',
        ),
        ((SEARCH, SEARCH, EDIT, DONE), "ToolProtocolViolation", "search was called 2 times"),
        ((BLIND_EDIT, SEARCH, DONE), "ToolProtocolViolation", "edit was called before the search"),
        ((SEARCH, BLIND_DONE), "ToolProtocolViolation", "edit was called 0 times"),
        ((SEARCH, edit(new_string="Answer::ResumeAt(acknowledged)"), DONE), "CargoTestFailed", "error: test failed"),
    ],
    ids=["another-file", "two-searches", "edit-first", "no-edit", "wrong-code"],
)
def test_a_faulty_stand_in_fails_for_its_fault(session, tmp_path, moves, kind, reason):
    (script := tmp_path / "script.json").write_text(json.dumps(codec.encode(Script(1, (Entry("search", moves),)))))
    result = run_generation(session, Options(scripted=True, script=script, **ONE))
    record = record_of(result)
    assert [(run["passed"], run["failureKind"]) for run in record["runs"]] == [(False, kind)]
    assert record["summary"]["passed"] == 0
    assert f"{kind} ({reason}" in result.layers["completion"].outcome.message
    assert verdicts(result)["completion"] == "FAIL"
    assert (verdicts(result)["protocol"] == "FAIL") == (kind == "ToolProtocolViolation")
    assert verdicts(result)["engine"] != "FAIL"


def test_a_recording_holds_no_secret_replays_alike_and_fails_a_mutant(session, tmp_path, monkeypatch, capfd):
    key, path = "sentinel-key-4471", tmp_path / "generation.json"
    guard = 'assert!(std::env::vars().all(|(_, value)| !value.contains("sentinel-"))); '
    script = Script(1, (Entry("search", (SEARCH, edit(new_string=guard + EDIT.arguments["new_string"]), DONE)),))
    with ScriptedModel(script.answer) as model:
        url = model.route.base_url + "/sentinel-url"
        monkeypatch.setenv("DEEPSEEK_API_KEY", key)
        monkeypatch.setenv("DEEPSEEK_BASE_URL", url)
        recorded = run_generation(session, Options(route=Route(url, "any", key), evidence=path, **ONE))
    assert model.requests[0].headers["authorization"] == f"Bearer {key}"
    assert verdicts(recorded) == SOUND
    printed = "".join(capfd.readouterr())
    written = "".join([printed, repr(recorded), *(file.read_text(encoding="utf-8") for file in tmp_path.iterdir())])
    assert not [secret for secret in (key, "sentinel-url", model.route.base_url) if secret in written]

    assert run_generation(session, Options(evidence=path, **ONE)).layers == recorded.layers

    with Session(Settings(subject="mutant:retrieval-ranks-from-zero", jobs=1)) as mutant:
        engine = run_generation(mutant, Options(evidence=path, **ONE)).layers["engine"].outcome
    assert engine.verdict == "FAIL"
    assert "ReplayDiverged" in engine.message


def test_a_missing_embedding_model_is_unproven(session, tmp_path):
    data = json.loads(PATH.read_bytes())
    data["embedding"]["revision"] = "0" * 40
    (path := tmp_path / "fixture.json").write_text(json.dumps(data))
    result = run_generation(session, Options(scripted=True, local_files_only=True), fixtures=path)
    assert (set(verdicts(result).values()), result.record) == ({"UNPROVEN"}, "")
    assert "not in the local cache" in result.layers["engine"].outcome.message
