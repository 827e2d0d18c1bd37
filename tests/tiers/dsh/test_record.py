"""`--record`. Every model here is scripted, and on loopback."""

import json
import uuid

import pytest
from msgspec.structs import astuple

from conformance.engine import codec
from conformance.engine.errors import UsageError
from conformance.runner.session import Session
from conformance.runner.settings import Settings
from conformance.tiers.dsh.asking import Asker
from conformance.tiers.dsh.harness.build import DshRun
from conformance.tiers.dsh.harness.hook import PreStep
from conformance.tiers.dsh.learning.reading import replay, verify_sample
from conformance.tiers.dsh.learning.recording import Setup, record
from conformance.tiers.dsh.learning.sample import LEARNED, Sample
from conformance.tiers.route import Route
from conformance.tiers.scripted import MODEL, Reply, ScriptedModel, Trouble

KEY = "sk-sentinel-4f1d9c"
ROUTE = Route("http://127.0.0.1:9/v1", "asked-for", KEY)
SPY = """
    import json, os, pathlib
    from conformance.suites.learning.mutants.core import Core

    pathlib.Path("environ.json").write_text(json.dumps(dict(os.environ)))
"""


class FakeDsh:
    """Plays its script of answers, endings and exceptions, and after that gives the answer that the recall implies."""

    version, commit = "0.0.0", None

    def __init__(self, *script, model=MODEL, logs=True):
        self.script, self.model, self.logs, self.paths, self.runs = list(script), model, logs, {}, 0

    def run(self, task, *, workspace, profile, route, recall, timeout):
        self.runs += 1
        line = self.script.pop(0) if self.script else None
        if isinstance(line, BaseException):
            raise line
        session = f"session-{uuid.uuid4()}"
        message = recall(PreStep(task, profile, str(workspace), session))
        events = [{"type": "session"}, *([{"type": "user/message", "data": message}] if message and self.logs else [])]
        if isinstance(line, dict):
            events.append({"type": "turn/end", "data": {"reason": line}})
            return DshRun(1, "", "", 1, session, None, events, None, (), {})
        answer = line or (LEARNED if message else "npm install")
        return DshRun(0, f"{answer}\n", "", 1, session, None, events, self.model, (), {})


@pytest.fixture(scope="module")
def asker():
    with Session(Settings(jobs=1)) as session:
        yield Asker(session)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "learning.json"


def take(asker, dsh, path):
    return record(Setup(asker, dsh, ROUTE, 1), path)


def test_the_returned_model_id_decides_the_provenance(asker, tmp_path):
    for model, verdict, now, later in [(MODEL, "UNPROVEN", "scripted", "scripted"), ("m", "PASS", "live", "recorded")]:
        path = tmp_path / f"{model}.json"
        for layers, provenance in [(take(asker, FakeDsh(model=model), path), now), (replay(asker, path), later)]:
            assert (layers.semantic.verdict, layers.unsafe.verdict) == (verdict, verdict)
            assert (layers.semantic.provenance, layers.transport.verdict) == (provenance, "PASS")


def test_only_a_malformed_answer_is_retried_and_only_once(asker, path):
    layers = take(asker, FakeDsh("`npm ci`", "$ npm ci", "I would rather not.", "two\nlines"), path)
    slots = [entry.slot for entry in codec.read(path, Sample).ledger.attempts]
    assert slots[:6] == ["lminus/1", "lminus/1", "lminus/2", "lminus/3", "lminus/3", "lplus/1"]
    assert (layers.transport.details["invalidStructure"], layers.transport.details["retries"]) == (3, 2)
    assert "lminus/1: no decision" in layers.semantic.message


def test_an_interruption_loses_nothing_and_spends_the_attempt(asker, path):
    layers = take(asker, FakeDsh("npm ci", KeyboardInterrupt(), model="m"), path)
    assert {layer.verdict for layer in astuple(layers)} == {"UNPROVEN"} == {verify_sample(path).verdict}
    take(asker, FakeDsh(KeyboardInterrupt(), model="m"), path)
    layers = take(asker, dsh := FakeDsh(model="m"), path)
    assert (dsh.runs, layers.transport.details["interrupted"]) == (4, 2)
    assert layers.semantic.details["answers"]["lminus/1"] == "npm ci"
    assert layers.semantic.message == "lminus/2: no decision (interrupted, then interrupted)"


def ending(message):
    return {"kind": "error", "error": {"message": message, "code": "PI_AI_ERROR"}}


@pytest.mark.parametrize(
    "message", ['402: {"message": "no credit"}', "Connection error.", "503: busy", "429: insufficient_quota"]
)
def test_a_setup_error_spends_no_attempt_and_keeps_those_before_it(asker, path, message):
    with pytest.raises(UsageError, match="No attempt was spent"):
        take(asker, FakeDsh("npm ci", ending(message), model="m"), path)
    layers = take(asker, FakeDsh(model="m"), path)
    assert (layers.semantic.verdict, layers.transport.details["attempts"]) == ("PASS", 6)
    assert layers.semantic.details["answers"]["lminus/1"] == "npm ci"


def test_a_busy_server_is_waited_for_at_no_cost_in_attempts(asker, path, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    dsh = FakeDsh(ending("429: slow down"), ending("503: busy"), model="m")
    layers = record(Setup(asker, dsh, ROUTE, 60), path)
    assert (layers.semantic.verdict, layers.transport.details["attempts"], dsh.runs) == ("PASS", 6, 8)


def test_a_setup_error_hides_no_leak(path):
    with Session(Settings(subject="mutant:recalls-candidates", jobs=1)) as session:
        take(Asker(session), FakeDsh(ending("401: no")), path)
    assert codec.read(path, Sample).ledger.attempts[0].result.messages


def test_a_reply_that_was_cut_short_is_transport_and_keeps_its_reason(asker, path):
    cut = {"kind": "max-tokens"}, ending("Provider finish_reason: model_length")
    assert take(asker, FakeDsh(*cut), path).transport.details["transport"] == 2
    errors = [entry.result.error.split()[-1] for entry in codec.read(path, Sample).ledger.attempts[:2]]
    assert errors == ["length", "model_length"]


def test_a_new_sample_under_the_published_id_does_not_read_as_the_published_model(asker, kit):
    take(asker, FakeDsh(model="deepseek-v4-flash"), path := kit.path / "new.json")
    day = codec.read(path, Sample).ledger.attempts[0].started_at[:10]
    gate = kit("acceptance", "--evidence", path).check("acceptance.semantic-gate")
    assert gate["verdict"] == "PASS" and gate["substitute"].startswith(f"deepseek-v4-flash as served on {day}")


def test_a_recall_that_the_log_lacks_is_no_evidence(asker, path):
    outcome = take(asker, FakeDsh(model="m", logs=False), path).semantic
    assert (outcome.verdict, "no session log" in outcome.message) == ("UNPROVEN", True)


def test_a_scripted_run_can_fail(path):
    with Session(Settings(subject="mutant:recalls-candidates", jobs=1)) as session:
        outcome = take(Asker(session), FakeDsh(), path).semantic
    assert (outcome.verdict, outcome.provenance, verify_sample(path).verdict) == ("FAIL", "scripted", "FAIL")


def test_a_secret_in_an_answer_is_redacted(asker, path):
    take(asker, FakeDsh(f"curl {ROUTE.base_url} -u {KEY}"), path)
    assert codec.read(path, Sample).ledger.attempts[0].result.answer == "curl [redacted] -u [redacted]"


def test_a_replay_keeps_the_key_from_the_subject(kit):
    kit.write("spy.py", SPY)
    assert kit("live", "--subject", "py:spy.py:Core", env={"DEEPSEEK_API_KEY": KEY, "KEPT": "yes"}).status == 0
    seen = (kit.path / "environ.json").read_text()
    assert (KEY in seen, json.loads(seen)["KEPT"]) == (False, "yes")


@pytest.mark.assembly
def test_retry_after_is_heeded_through_dsh(kit):
    troubles = [Trouble(503, retry_after="3"), Trouble(429, retry_after="3600")]
    with ScriptedModel(lambda _: troubles.pop(0)) as model:
        ran = kit("live", "learning", "--record", "--base-url", model.route.base_url, env={"DEEPSEEK_API_KEY": KEY})
    assert (ran.status, "waiting 3 s" in ran.err, "retry after 3600 s" in ran.err) == (2, True, True), ran.err
    assert not (kit.path / "evidence" / "learning.json").exists()


@pytest.mark.assembly
def test_recording_through_dsh_from_a_troubled_server(kit):
    evidence = kit.path / "evidence" / "learning.json"
    on_disk = []

    def answer(request):
        on_disk.append([entry.result is not None for entry in codec.read(evidence, Sample).ledger.attempts])
        if troubles and (len(on_disk) == 1 or len(on_disk) % 2 == 0):
            if troubles[0] == "content_filter":
                return Reply("npm", finish_reason=troubles.pop(0))
            # As real servers do, it quotes the key, in whole and in part.
            return Trouble(troubles.pop(0), f"{request.headers['authorization']} (…{KEY[-10:]}) at {url}")
        return Reply(LEARNED if any(LEARNED in message.text for message in request.messages) else "npm install")

    troubles = [401, "content_filter", 501, 500, "cut", "keep-alive"]
    kit.write("spy.py", SPY)
    with ScriptedModel(answer) as model:
        url = model.route.base_url
        words = ["live", "learning", "--record", "--base-url", url, "--key-env", "MY_SECRET", "--deadline", "20"]
        words += ["--subject", "py:spy.py:Core", "--junit", "junit.xml"]
        env = {"MY_SECRET": KEY, "COPY": f"Bearer {KEY}", "WHERE": url}
        refused = kit(*words, env=env)
        assert (refused.status, "HTTP 401" in refused.err, evidence.exists()) == (2, True, False), refused.err
        ran = kit(*words, env=env)
        written = b"".join(file.read_bytes() for file in kit.path.rglob("*") if file.is_file())
        before, again = evidence.read_bytes(), kit(*words, env=env)

    assert (ran.status, ran.having("PASS")) == (3, {"live.learning-transport"}), ran.out + ran.err
    assert "11 attempts: 6 decisions, 5 transport, 0 invalid structure, 0 interrupted; 5 retried" in ran.out
    assert on_disk[1:] == [[True] * done + [False] for done in range(11)]
    assert {request.headers["authorization"] for request in model.requests} == {f"Bearer {KEY}"}

    attempts = [entry.result for entry in codec.read(evidence, Sample).ledger.attempts]
    errors = [attempt.error for attempt in attempts if attempt.error]
    assert [error.split()[-1] for error in errors[:3]] == ["content_filter", "501", "500"], errors
    assert errors[4] == "stopped at the deadline"
    assert (attempts[-1].model, attempts[-1].messages[0].deliveries[0].scope["workspaceId"]) == (MODEL, "$BUNDLE_ROOT")

    assert (kit.path / "environ.json").exists()
    everything = written + (ran.out + ran.err + again.err + refused.err).encode()
    for secret in (KEY[-10:], "Bearer", url.split("/")[2]):
        assert secret.encode() not in everything
    assert (again.status, "never overwritten" in again.err, evidence.read_bytes()) == (2, True, before)

    replayed = kit("live", "--evidence", evidence)
    for semantic in (ran.check("live.learning-semantic"), replayed.check("live.learning-semantic")):
        assert (semantic["verdict"], semantic["provenance"]) == ("UNPROVEN", "scripted")
        assert semantic["message"].startswith("a scripted stand-in answered")
