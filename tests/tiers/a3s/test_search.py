"""`conformance live search`. Every model here is scripted, and on loopback."""

import json
import socket
from importlib.util import find_spec

import pytest

from conformance.engine.errors import UsageError
from conformance.runner.session import Session
from conformance.runner.settings import Settings
from conformance.tiers import scripted
from conformance.tiers.a3s.script import load_script
from conformance.tiers.a3s.search.summary import RECORD, recompute
from conformance.tiers.a3s.search.tier import run_search
from conformance.tiers.credentials import Access
from conformance.tiers.live import run_live
from conformance.tiers.modes import Options
from conformance.tiers.route import Route
from conformance.tiers.scripted import Reply, ScriptedModel, Trouble
from conformance.tiers.verify import verify

pytestmark = pytest.mark.integration

KEY = "sk-sentinel-9b27aa"


@pytest.fixture(scope="module")
def session(need):
    need(find_spec("openai"), "the live extra")
    with Session(Settings(jobs=1)) as session:
        yield session


@pytest.fixture(scope="module")
def script(root):
    return root / "fixtures" / "scripts" / "search.json"


@pytest.fixture(scope="module")
def kept(session, tmp_path_factory):
    path = tmp_path_factory.mktemp("evidence") / "search.json"
    return path, run_search(session, Options(scripted=True, evidence=path))


def record_of(text):
    [line] = [line for line in text.split("\n") if line.startswith(f"{RECORD}=")]
    return json.loads(line.partition("=")[2])


def having(result, verdict):
    return {name for name, layer in result.layers.items() if layer.outcome.verdict == verdict}


def test_a_stand_in_proves_the_wiring_and_no_model(session, kept):
    path, result = kept
    assert having(result, "UNPROVEN") == {name for name, layer in result.layers.items() if layer.optional}
    assert (having(result, "UNPROVEN"), having(result, "FAIL")) == ({"completion", "protocol"}, set())
    record = record_of(result.record)
    assert (record["provenance"], record["allGatesPassed"], record["summary"]["mrr"]) == ("scripted", True, 0.5)
    assert run_search(session, Options(evidence=path)).layers == result.layers


@pytest.mark.parametrize(
    ("change", "failed", "words"),
    [
        (lambda call, end: [call, {"text": "billing"}], {"completion"}, 'answered "billing"'),
        (lambda call, end: [call, end | {"evidence": ["in no result"]}], {"completion"}, "NOT_FOUND"),
        (lambda call, end: [call, call, end], {"protocol"}, "2 tool calls"),
        (lambda call, end: [{"text": end["text"]}], {"protocol"}, "0 tool calls"),
        (lambda call, end: [call | {"tool": "edit"}, {"text": end["text"]}], {"protocol"}, 'called "edit"'),
        (lambda call, end: [call | {"arguments": call["arguments"] | {"limit": 6}}, end], {"protocol"}, "limit 6"),
    ],
)
def test_a_misbehaving_stand_in_fails(session, script, tmp_path, change, failed, words):
    data = json.loads(script.read_text(encoding="utf-8"))
    data["entries"][0]["moves"] = change(*data["entries"][0]["moves"])
    (path := tmp_path / "script.json").write_text(json.dumps(data))
    result = run_search(session, Options(scripted=True, script=path))
    assert having(result, "FAIL") == failed
    assert words in result.layers[min(failed)].outcome.message
    assert record_of(result.record)["allGatesPassed"] is False


@pytest.mark.parametrize(
    ("mutant", "layer", "words"),
    [
        ("batch-per-file", "amplification", "where 1 would do"),
        ("close-keeps-vectors", "release", "39 vector records"),
        ("reply-order", "engine", "no answer is recorded"),
    ],
)
def test_a_recording_fails_against_a_mutant(kept, mutant, layer, words):
    lines = []
    report = run_live(
        Settings(subject=f"mutant:retrieval-{mutant}", jobs=1), (), Options(evidence=kept[0]), lines.append
    )
    check = next(check for check in report.checks if check.id == f"live.search-{layer}")
    assert (report.exit_status, check.verdict, words in check.message) == (1, "FAIL", True), check.message
    assert record_of(lines[0])["allGatesPassed"] is False


def test_a_recorded_run_replays_and_leaks_nothing(kit, session, script, monkeypatch):
    monkeypatch.setattr(scripted, "MODEL", "not-known-as-a-stand-in")

    def answer(request):
        reply = load_script(script).answer(request)
        return Reply(reply.text, reply.tool_calls, f"{request.headers['authorization']} at {server.route.base_url}")

    with ScriptedModel(answer) as server:
        url = server.route.base_url
        route = f'api_key = env("SENTINEL_NAME") base_url = "{url}" models "m" {{}}'
        config = kit.write("private/.a3s/config.acl", f'default_model = "p/m" providers "p" {{ {route} }}')
        env = {"A3S_REAL_EVAL_ROOT": str(config.parent.parent), "SENTINEL_NAME": KEY, "OPENAI_LOG": "debug"}
        ran = kit("live", "search", "--record", "--junit", "junit.xml", env=env)
    assert (ran.status, len(ran.having("PASS")), record_of(ran.out)["provenance"]) == (0, 7, "live"), ran.out + ran.err
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"
    written = [path.read_text(encoding="utf-8") for path in kit.path.rglob("*") if path.is_file() and path != config]
    assert any("[redacted]" in text for text in written)
    for secret in (KEY, "SENTINEL_NAME", "127.0.0.1"):
        assert not any(secret in text for text in (*written, ran.out, ran.err))
    # As if the live extra were not installed.
    kit.write("shadow/openai.py", "raise ImportError")
    again = kit("live", "search", env={"PYTHONPATH": str(kit.path / "shadow")})
    assert (again.report["details"], again.having("PASS")) == (ran.report["details"], ran.having("PASS"))
    assert record_of(again.out)["provenance"] == "recorded"


def test_the_stand_in_is_known_behind_record_to_verify_too(session, script, tmp_path):
    with ScriptedModel(load_script(script).answer) as server:
        result = run_search(session, Options(route=server.route, evidence=(path := tmp_path / "e.json")))
    assert record_of(result.record)["provenance"] == verify([path]).checks[0].provenance == "scripted"


def test_an_unreachable_model_proves_nothing(session, tmp_path):
    with ScriptedModel(lambda _: Trouble(500, KEY)) as server:
        result = run_search(session, Options(route=server.route, evidence=tmp_path / "e.json"))
    completion = result.layers["completion"]
    assert (having(result, "FAIL"), completion.outcome.verdict, completion.optional) == (set(), "UNPROVEN", False)
    assert "HTTP 500" in completion.outcome.message and KEY not in (tmp_path / "e.json").read_text()
    replayed = run_search(session, Options(evidence=tmp_path / "e.json"))
    assert replayed.layers["completion"].outcome.message == completion.outcome.message


@pytest.mark.parametrize("reason", ["length", "content_filter", "insufficient_system_resource"])
def test_a_reply_that_the_server_cut_short_is_not_held_against_the_model(session, tmp_path, reason):
    with ScriptedModel(lambda _: Reply("reject_dupl", finish_reason=reason)) as server:
        result = run_search(session, Options(route=server.route, evidence=tmp_path / "e.json"))
    for each in (result, run_search(session, Options(evidence=tmp_path / "e.json"))):
        assert (having(each, "FAIL"), {"completion", "protocol"} <= having(each, "UNPROVEN")) == (set(), True)
        assert f"finish_reason {reason}" in each.layers["completion"].outcome.message


@pytest.mark.parametrize(
    ("status", "cause"), [(400, "context"), (401, "the key"), (402, "credit"), (404, "--model"), (429, "busy")]
)
def test_a_setup_error_stops_at_once_and_leaves_no_file(session, tmp_path, status, cause):
    with (
        ScriptedModel(lambda _: Trouble(status, KEY, "3600")) as server,
        pytest.raises(UsageError, match=cause) as raised,
    ):
        run_search(session, Options(route=server.route, evidence=tmp_path / "e.json"))
    assert len(server.requests) == 1 + (status == 400)  # once more, without the temperature
    assert ((tmp_path / "e.json").exists(), KEY in str(raised.value)) == (False, False)


def test_a_server_that_is_not_running_is_a_setup_error(session, tmp_path):
    with socket.socket() as unheard, pytest.raises(UsageError, match="no connection"):
        unheard.bind(("127.0.0.1", 0))
        route = Route(f"http://127.0.0.1:{unheard.getsockname()[1]}/v1", "m", KEY)
        run_search(session, Options(route=route, evidence=tmp_path / "e.json"))
    assert not (tmp_path / "e.json").exists()


@pytest.mark.parametrize("trouble", [Trouble(402), Trouble(429, retry_after="3600")])
def test_a_turn_that_the_server_stops_goes_on_later_with_no_second_try(session, script, tmp_path, trouble):
    def answer(request):
        return trouble if len(server.requests) in (3, 7, 8) else load_script(script).answer(request)

    with ScriptedModel(answer) as server:
        mode = Options(route=server.route, evidence=(path := tmp_path / "e.json"))
        for _ in range(3):
            with pytest.raises(UsageError, match=f"HTTP {trouble.kind}"):
                run_search(session, mode)
            assert verify([path]).verdict == "UNPROVEN"
        assert not having(run_search(session, Options(evidence=path)), "FAIL")
        result = run_search(session, mode)
    assert record_of(result.record)["allGatesPassed"]
    # Each task's two messages were asked for once, beside the three refusals.
    assert [len(request.messages) for request in server.requests] == [2, 4, 2, 2, 4, 2, 4, 4, 4]
    assert (verify([path]).verdict, run_search(session, Options(evidence=path)).layers) == ("PASS", result.layers)


def test_the_temperature_can_be_left_out(kit, script, monkeypatch):
    monkeypatch.setattr(scripted, "MODEL", "not-known-as-a-stand-in")
    with ScriptedModel(load_script(script).answer) as server:
        words = "--record", "--no-temperature", "--base-url", server.route.base_url
        ran = kit("live", "search", *words, env={"DEEPSEEK_API_KEY": KEY})
    assert (ran.status, {"temperature" in request.body for request in server.requests}) == (0, {False})
    assert "own temperature" in " ".join(ran.out.split())


@pytest.mark.parametrize("served", ["", "/v1"])
def test_a_base_url_with_no_path_reaches_either_kind_of_server(session, script, tmp_path, monkeypatch, served):
    serve = scripted._Handler._serve

    def only_there(handler):
        handler.path = handler.path if handler.path == f"{served}/chat/completions" else "/elsewhere"
        serve(handler)

    monkeypatch.setattr(scripted._Handler, "_serve", only_there)
    monkeypatch.setenv("LOCAL_KEY", KEY)
    lines = []
    with ScriptedModel(load_script(script).answer) as server:
        access = Access(server.route.base_url.removesuffix("/v1"), "m", "LOCAL_KEY")
        run_live(Settings(jobs=1), ["search"], Options(access, tmp_path / "e.json", record=True), lines.append)
    assert record_of(lines[0])["allGatesPassed"]


def test_an_interrupted_attempt_is_spent(session, tmp_path, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    mode = Options(scripted=True, evidence=tmp_path / "e.json")
    with monkeypatch.context() as patch:
        patch.setattr("conformance.tiers.a3s.sampling.take_turn", interrupt)
        patch.setattr(session, "interrupted", False)
        run_search(session, mode)
    runs = record_of(run_search(session, mode).record)["runs"]
    assert [run["failureKind"] for run in runs] == ["NotRecorded", None, None]


def test_evidence_is_neither_overwritten_nor_edited_nor_misapplied(session, kept, tmp_path, root):
    with pytest.raises(UsageError, match="never overwritten"):
        run_search(session, Options(scripted=True, evidence=kept[0]))
    with pytest.raises(UsageError, match="differs from this run in fixtures"):
        run_search(session, Options(evidence=kept[0]), fixtures=root / "fixtures")
    (edited := tmp_path / "e.json").write_bytes(kept[0].read_bytes().replace(b"reject_duplicate", b"accept"))
    with pytest.raises(UsageError, match="the chain breaks at attempt 1"):
        run_search(session, Options(evidence=edited))


def test_without_a_recording_it_is_unproven(kit):
    ran = kit("live", "search")
    assert (ran.status, "--record" in ran.check("live.search-recording")["message"]) == (3, True)


def test_gates_come_from_the_runs_alone(kept):
    record = record_of(kept[1].record)
    assert not any(recompute(record | {"runs": []})["gates"].values())
    record["runs"][1]["provider"]["nonTextInputs"] = 1
    assert [gate for gate, passed in recompute(record)["gates"].items() if not passed] == ["nonTextEgress"]
    with pytest.raises(UsageError, match="runs"):
        recompute({"runs": [{}]})


def test_upstreams_fixture(session, upstream):
    record = record_of(run_search(session, Options(scripted=True), fixtures=upstream / "a3s").record)
    assert [(run["expectedPathRank"], run["vectorBytes"]) for run in record["runs"]] == [(2, 9595)] * 3
    assert record["allGatesPassed"] and "derived from the fixture's labels" in session.notes[-1]
