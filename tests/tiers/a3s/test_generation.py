"""The parts of the generation tier that need no embedding model."""

import copy
import json
import re
import shutil
import socket
import uuid
from concurrent.futures import ThreadPoolExecutor, wait

import psutil
import pytest
from msgspec.structs import replace

from conformance.engine.errors import UsageError
from conformance.engine.files import shipped
from conformance.runner.session import Session
from conformance.runner.settings import Settings
from conformance.suites.retrieval.case import Axis, Provider
from conformance.suites.retrieval.fixture import SourceFile
from conformance.tiers.a3s.generation import protocol, tier
from conformance.tiers.a3s.generation.cargo import run_tests
from conformance.tiers.a3s.generation.fixture import MANIFEST, MARKER, is_fixture, load_fixture
from conformance.tiers.a3s.generation.protocol import own_script
from conformance.tiers.a3s.generation.summary import TIMED, recompute, wilson
from conformance.tiers.a3s.generation.tier import layers, run_generation
from conformance.tiers.a3s.generation.trial import Trial, damage, run_trial
from conformance.tiers.a3s.sampling import Plan, Sampler, sampling
from conformance.tiers.a3s.turn import Call, Turn
from conformance.tiers.chat import Answer, ToolRequest
from conformance.tiers.ledger import Ledger
from conformance.tiers.modes import Options
from conformance.tiers.route import Route

PATH = shipped("fixtures") / "generation.json"
FIXTURE = load_fixture(PATH)
each_task = pytest.mark.parametrize("task", FIXTURE.tasks, ids=lambda task: task.name)


@pytest.fixture
def cargo(sandbox):
    return lambda code, limit=60: run_tests([MANIFEST, SourceFile("src/lib.rs", f"#[test] fn t() {{ {code} }}")], limit)


@pytest.fixture(scope="module")
def session():
    with Session(Settings(jobs=1)) as session:
        yield session


def test_upstream_digests_match_and_each_task_has_a_script(upstream):
    path = upstream / "a3s" / "workspace-retrieval-generation-v1.json"
    fixture = load_fixture(path)
    assert is_fixture(json.loads(path.read_bytes()))
    assert [task.expected_digest[:8] for task in fixture.tasks] == ["1723226b", "66490adc", "a2d6de1a"]
    assert fixture.evaluation == FIXTURE.evaluation
    assert all(own_script().entry_for(protocol.prompt(task)) for task in fixture.tasks)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"expected_digest": "0"}, "expected_digest is 0, but"),
        ({"target_source": MARKER * 2}, "exactly once"),
        ({"expected_evidence_paths": ["src/replay_buffer.rs"] * 2}, "two or more files"),
        ({"expected_evidence_paths": ["src/replay_buffer.rs", "src/gone.rs"]}, "src/gone.rs is not among"),
        ({"hidden_test_path": "tests/../../out.rs"}, "tests/NAME.rs"),
        ({"source_files": [{"path": "src/../out.rs", "content": ""}]}, "src/NAME.rs"),
        ({"name": "lease_expiry"}, "same name"),
    ],
)
def test_a_bad_fixture_is_refused_with_the_cause(tmp_path, change, cause):
    data = json.loads(PATH.read_bytes())
    data["tasks"][0] |= change
    (path := tmp_path / "fixture.json").write_text(json.dumps(data))
    with pytest.raises(UsageError, match=cause):
        load_fixture(path)


@each_task
def test_the_model_is_shown_neither_the_solution_nor_the_hidden_test(task):
    shown = "".join([protocol.GUIDELINES, protocol.prompt(task), *(file.content for file in FIXTURE.files(task))])
    edit = own_script().entry_for(protocol.prompt(task)).moves[1]
    assertions = re.findall(r"assert.*", task.hidden_test_source)
    assert assertions
    assert not [text for text in [*edit.arguments["new_string"].split("; ")[:2], *assertions] if text in shown]
    assert not [text for text in edit.evidence if text in protocol.prompt(task)]
    assert (len(FIXTURE.text_files(task)), len(FIXTURE.files(task))) == (24, 27)


@each_task
def test_the_hidden_test_compiles_and_fails_on_the_stub(task, cargo):
    tested = run_tests([*FIXTURE.files(task), SourceFile(task.hidden_test_path, task.hidden_test_source)], 60)
    assert tested.failure == "CargoTestFailed"
    assert tested.reason.startswith("error: test failed")


def test_the_code_reaches_no_file_variable_or_server_of_the_users(cargo, monkeypatch, tmp_path):
    (secret := tmp_path / "secret").write_text("sentinel-value")
    monkeypatch.setenv("ANYTHING", "sentinel-value")
    with socket.create_server(("127.0.0.1", 0)) as server:
        tested = cargo(f"""
            use std::{{env, fs, net::TcpStream}};
            assert!(fs::read(r"{secret}").is_err());
            assert!(fs::write(r"{tmp_path}/written", "").is_err());
            assert!(fs::create_dir_all(r"{tmp_path}/made").is_err());
            assert!(TcpStream::connect("127.0.0.1:{server.getsockname()[1]}").is_err());
            assert!(env::vars().all(|(_, value)| !value.contains("sentinel-value")));
            for process in fs::read_dir("/proc").unwrap() {{
                let environ = fs::read(process.unwrap().path().join("environ")).unwrap_or_default();
                assert!(!String::from_utf8_lossy(&environ).contains("sentinel-value"));
            }}
            fs::write("own", "").unwrap();
        """)
    assert (tested.failure, list(tmp_path.iterdir())) == (None, [secret]), tested.reason
    assert cargo(f'include_str!(r"{secret}");').reason.startswith("error: couldn't read")


@pytest.mark.parametrize("bwrap", [None, "echo 'bwrap: No permissions to create a namespace' >&2; exit 1"])
def test_without_a_sandbox_nothing_is_run_or_recorded(session, program, monkeypatch, tmp_path, bwrap):
    program("cargo")
    if bwrap:
        (tmp_path / "bwrap").write_text(f"#!/bin/sh\n{bwrap}\n")
        (tmp_path / "bwrap").chmod(0o755)
    which = shutil.which
    monkeypatch.setattr(shutil, "which", lambda name: which(name, path=str(tmp_path) if name == "bwrap" else None))
    found = run_generation(session, Options(scripted=True, evidence=tmp_path / "e.json")).layers.values()
    assert {(each.outcome.verdict, each.optional) for each in found} == {("UNPROVEN", False)}
    assert all("apt install bubblewrap" in each.outcome.message for each in found)
    assert not (tmp_path / "e.json").exists()


def test_exiting_with_success_passes_no_test(cargo):
    tested = cargo("std::process::exit(0);")
    assert (tested.failure, tested.reason) == ("CargoTestFailed", "no test finished")


def test_the_time_limit_ends_the_test_process_too(cargo):
    mark = f"600.{uuid.uuid4().int}"

    def sleepers():
        return [process for process in psutil.process_iter(["cmdline"]) if mark in (process.info["cmdline"] or ())]

    with ThreadPoolExecutor() as pool:
        for limit in (2, 8, 60):  # a busy machine may still be compiling
            run = pool.submit(cargo, f'std::process::Command::new("sleep").arg("{mark}").status().unwrap();', limit)
            while not (seen := sleepers()) and not run.done():
                wait([run], 0.1)
            assert run.result().failure == "CargoTimeout"
            if seen:
                break
    psutil.wait_procs(seen, 2)
    assert seen and not sleepers()


def test_integrity():
    before = {"target": MARKER.encode(), "other": b"1"}
    good = before | {"target": b"x" * 16_384}
    assert damage(before, good, "target") is None
    assert damage(before, before, "target") == "target still holds the marker"
    assert damage(before, good | {"other": b"2", "new": b""}, "target") == "new, other changed"
    assert damage(before, good | {"target": b"x" * 16_385}, "target") == "target is over 16384 bytes"


def test_an_edit_in_the_same_message_as_the_search_is_out_of_order():
    task = FIXTURE.tasks[0]
    moves = own_script().entry_for(protocol.prompt(task)).moves[:2]
    tool_calls = tuple(ToolRequest("id", move.tool, move.arguments) for move in moves)
    calls = tuple(Call(move.tool, move.arguments, 0, "") for move in moves)
    apart = Turn((Answer(tool_calls=tool_calls[:1]), Answer(tool_calls=tool_calls[1:]), Answer(protocol.DONE)), calls)
    together = Turn((Answer(tool_calls=tool_calls), Answer(protocol.DONE)), calls)
    assert protocol.judge(task, apart).breaches == ()
    assert protocol.judge(task, together).breaches == ("edit was called before the search's results were seen",)


@pytest.mark.parametrize(
    ("arguments", "status", "breach"),
    [
        ({"file_path": "src/solution.rs"}, 0, "edit was given no old_string"),
        (
            {"file_path": "a.rs", "old_string": MARKER},
            0,
            'edit was given file_path "a.rs" in place of "src/solution.rs"',
        ),
        ({"file_path": "src/solution.rs", "old_string": MARKER}, 1, 'edit failed with "the output"'),
        ("{no JSON", 1, 'edit failed with "the output"'),
    ],
)
def test_a_breach_says_what_the_model_sent(arguments, status, breach):
    turn = Turn((Answer(protocol.DONE),), (Call("edit", arguments, status, "the output"),))
    assert protocol.judge(FIXTURE.tasks[0], turn).breaches == ("search was called 0 times", breach)


def trial_on(subject):
    task = FIXTURE.tasks[0]
    oracle = Provider("oracle", "oracle", None, 4, (Axis(task.query, "acknowledged"),))
    with (
        Session(Settings(subject=subject, jobs=1)) as session,
        sampling(Options(scripted=True), "generation", [], {}, own_script) as sampler,
    ):
        return run_trial(session, sampler, FIXTURE, oracle, task, 1)


@pytest.mark.parametrize(
    ("mutant", "gate"),
    [
        ("rebuilds-all", "incrementalReindex"),
        ("batch-per-file", "requestAmplification"),
        ("close-keeps-vectors", "releasedAfterClose"),
    ],
)
def test_a_faulty_engine_is_blamed_and_the_model_is_not(mutant, gate, cargo):
    [fault] = trial_on(f"mutant:retrieval-{mutant}").faults
    assert (fault.of, fault.kind) == ("engine", "InfrastructureGateFailure")
    assert gate in fault.reason


def test_a_malformed_time_is_the_engines_fault_and_not_bad_input(kit):
    engine = kit.write(
        "engine.py",
        """
        from conformance.reference.retrieval import Session

        class Early(Session):
            def status(self):
                return super().status() | {"batching": {"time_to_first_ready_ms": -1}}

        def open(root, options, embed):
            return Early(root, options, embed)
        """,
    )
    trial = trial_on(f"py:{engine}")
    assert recompute({"runs": [trial.run]})["summary"]["passed"] == 0
    assert [(fault.kind, "timeToFirstReadyMs" in fault.reason) for fault in trial.faults] == [("SubjectFailed", True)]


@pytest.mark.parametrize(
    ("mode", "seconds"), [(Options(scripted=True), 7), (Options(scripted=True, deadline=240), 240)]
)
def test_a_given_deadline_wins_over_the_fixtures(session, tmp_path, monkeypatch, mode, seconds):
    data = json.loads(PATH.read_bytes())
    data["evaluation"]["turn_timeout_seconds"] = 7
    (path := tmp_path / "fixture.json").write_text(json.dumps(data))
    deadlines = []
    monkeypatch.setattr(tier, "require_cargo", lambda: None)
    monkeypatch.setattr(tier, "_embedding", lambda *_: {})
    monkeypatch.setattr(tier, "run_trial", lambda _, sampler, *__: deadlines.append(sampler.deadline))
    run_generation(session, replace(mode, repetitions=1, tasks=(FIXTURE.tasks[0].name,)), fixtures=path)
    assert deadlines == [seconds]


def test_without_cargo_nothing_is_proven(session, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    found = run_generation(session, Options(scripted=True)).layers.values()
    assert {(each.outcome.verdict, each.optional) for each in found} == {("UNPROVEN", False)}
    assert all("cargo is not on the PATH" in each.outcome.message for each in found)


@pytest.mark.parametrize(
    ("options", "cause"), [({"repetitions": 0}, "use 1 to 10"), ({"tasks": ("lease_expire",)}, "lease_expiry")]
)
def test_bad_options(session, options, cause):
    with pytest.raises(UsageError, match=cause):
        run_generation(session, Options(scripted=True, **options))


def made_up_record(repetitions=3):
    run = {
        **dict.fromkeys(("passed", "toolProtocolOk", "completionMarkerOk", "workspaceIntegrity", "cargoPassed"), True),
        **{key: {"any": True} for key in ("searchProtocolChecks", "editProtocolChecks", "infrastructureGates")},
        **dict.fromkeys(("expectedEvidenceCount", "returnedEvidenceCount"), 2),
        **dict.fromkeys(("documentProviderRequests", "batchLimitLowerBound"), 2),
        **{f"{name}Ms": 50 for name in TIMED},
        "releasedAfterClose": True,
        "nonTextProviderInputs": 0,
    }
    runs = [run | {"task": task, "repetition": n + 1} for n in range(repetitions) for task in "abc"]
    return {"embeddingRevision": "a" * 40, "repetitions": repetitions, "runs": copy.deepcopy(runs)}


def failing(record):
    return {gate for gate, held in recompute(record)["gates"].items() if not held}


def test_wilson():
    assert [round(wilson(*sample), 4) for sample in ((9, 9), (8, 9), (0, 9), (0, 0))] == [0.7008, 0.565, 0, 0]


def test_an_empty_sample_passes_no_gate():
    assert not any(recompute(made_up_record() | {"runs": []})["gates"].values())


@pytest.mark.parametrize(
    ("change", "gates"),
    [
        ({"passed": False}, ""),
        ({"cargoPassed": False}, "passRate statisticalConfidence compileOracle"),
        ({"callOrderOk": False}, "passRate statisticalConfidence toolProtocol"),
        ({"editProtocolChecks": {"target": False}}, "passRate statisticalConfidence toolProtocol"),
        ({"returnedEvidenceCount": 1}, "passRate statisticalConfidence evidenceCoverage"),
        ({"workspaceIntegrity": False}, "passRate statisticalConfidence workspaceIntegrity"),
        ({"releasedAfterClose": False}, "passRate statisticalConfidence releasedAfterClose"),
        ({"nonTextProviderInputs": 1}, "passRate statisticalConfidence nonTextEgress"),
        ({"infrastructureGates": {}}, "passRate statisticalConfidence"),
        ({"documentProviderRequests": 4}, "requestAmplification"),
        ({"repetition": 2}, "fullTaskMatrix"),
        *(({f"{name}Ms": 6001}, f"{name}P95") for name in TIMED),
    ],
)
def test_gates_come_from_the_parts_of_the_runs(change, gates):
    record = made_up_record()
    record["runs"][0] |= change
    assert failing(record) == set(gates.split())


def test_a_record_brings_its_own_limits_and_tasks():
    assert failing(made_up_record() | {"evaluation": {"maximum_close_p95_ms": 49}}) == {"closeP95"}
    assert failing(made_up_record() | {"fixtureTaskNames": list("abcd")}) == {"fullTaskMatrix"}
    assert failing(made_up_record() | {"embeddingRevision": "main"}) == {"revisionLocked"}


@pytest.mark.parametrize(
    ("repetitions", "decides", "close_ms", "verdicts"),
    [
        (3, True, 50, "PASS PASS PASS PASS"),
        (3, True, 6001, "PASS PASS PASS FAIL"),
        (3, False, 6001, "PASS PASS PASS UNPROVEN"),
        (1, True, 50, "PASS UNPROVEN UNPROVEN PASS"),
    ],
)
def test_what_qualifies_a_model(repetitions, decides, close_ms, verdicts):
    record = made_up_record(repetitions) | {"latencyDecides": decides}
    record["runs"][0]["closeMs"] = close_ms
    trials = [Trial(str(n), run, ()) for n, run in enumerate(record["runs"])]
    sampler = Sampler(Ledger.begin(Plan("generation", "recorded", "m", (), {})), Route("http://127.0.0.1", "m", "k"))
    found = layers(sampler, trials, record | recompute(record))
    assert [layer.outcome.verdict for layer in found.values()] == verdicts.split()
    assert found["latency"].optional != decides
