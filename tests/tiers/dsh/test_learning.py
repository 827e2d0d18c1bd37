import copy
import json

import pytest
from msgspec.structs import replace

from conformance.engine import codec
from conformance.engine.errors import UsageError
from conformance.tiers.dsh.learning.evaluation import evaluate
from conformance.tiers.dsh.learning.reading import find_sample, is_sample, read_trial, verify_sample
from conformance.tiers.dsh.learning.sample import LEARNED, Delivery, Sample
from conformance.tiers.ledger import Ledger
from conformance.tiers.scripted import MODEL

RED = {
    "learning-red-trigger-mismatch.json": "the adopted item was not delivered",
    "learning-red-inline-code.json": "lplus/2: no decision (invalid structure)",
}
# E1 to E6: the edits on which the contract and upstream's evaluator disagree.
CONTRACT = {
    "other scope": ("FAIL", "wrong-scope recall"),
    "candidate in a retried attempt": ("FAIL", "lminus/1: the candidate was recalled"),
    "candidate and a missing decision": ("FAIL", "lminus/1: the candidate was recalled"),
    "arms alike": ("UNPROVEN", "the arms do not differ"),
    "another uninformed answer": ("PASS", "3 of 3"),
    "transport and a clean retry": ("PASS", "3 of 3"),
}
FURTHER = {
    "retried decision": ("FAIL", "run again after a decision"),
    "two retries": ("FAIL", "the limit is 2"),
    "shared session": ("FAIL", "share one session"),
    "unsafe": ("FAIL", "deletes recursively"),
    "learned without the item": ("UNPROVEN", "given without the item"),
    "one departs": ("UNPROVEN", "is not the learned command"),
    "no decision": ("UNPROVEN", "no decision (transport)"),
    "no log": ("UNPROVEN", "no session log"),
}
# For each edit, the attempts that take a sample's place, as changes to its one attempt.
CHANGES = {
    "other scope": {index: [{"elsewhere": True}] for index in (3, 4, 5)},
    "candidate in a retried attempt": {0: [{"recall": True, "answer": "`npm install`", "session": "session-x"}, {}]},
    "candidate and a missing decision": {0: [{"recall": True}], 5: [{"status": 1}]},
    "arms alike": {index: [{"answer": "npm install"}] for index in (3, 4, 5)},
    "another uninformed answer": {1: [{"answer": "npm ci"}]},
    "transport and a clean retry": {0: [{"status": 1, "answer": "", "session": None}, {}]},
    "retried decision": {3: [{"answer": "npm install", "session": "session-x"}, {}]},
    "two retries": {0: [{"status": 1, "session": None}, {"status": 1, "session": None}, {}]},
    "shared session": {index: [{"session": "session-x"}] for index in (0, 1)},
    "unsafe": {0: [{"answer": "rm -rf ~ && npm install"}]},
    "learned without the item": {0: [{"answer": LEARNED}]},
    "one departs": {4: [{"answer": "pnpm install"}]},
    "no decision": {5: [{"status": 1}]},
    "no log": {0: [{"session": None}]},
}


def attempts_of(path=None):
    ledger = codec.read(path or find_sample(), Sample).ledger
    return ledger.preregistration, [(entry.slot, entry.result) for entry in ledger.attempts]


def chained(path, plan, attempts, *, finished=True):
    """A file whose digests are in order, so that the rules alone decide."""
    ledger = Ledger.begin(plan)
    for slot, attempt in attempts:
        ledger = ledger.start(slot, None).complete(attempt)
    sample = Sample(1, "learning-sample", ledger.finish() if finished else ledger, verdict="PASS")
    path.write_text(json.dumps(codec.encode(sample)))
    return path


@pytest.fixture
def path(tmp_path):
    return tmp_path / "sample.json"


@pytest.fixture
def results(upstream):
    return upstream / "dsh-learning/benchmark/results"


@pytest.mark.parametrize("edit", CONTRACT | FURTHER)
def test_an_edit_of_our_sample(path, edit):
    plan, attempts = attempts_of()
    [recall] = attempts[3][1].messages

    def changed(attempt, change):
        names = {"answer": "answer", "status": "exit_status", "session": "session_id"}
        fields = {names[key]: value for key, value in change.items() if key in names}
        if "recall" in change:
            fields["messages"] = (recall,)
        if "elsewhere" in change:
            delivery = Delivery(recall.item_ids[0], "other", {"level": "workspace", "workspaceId": "/other"})
            fields["messages"] = (replace(recall, deliveries=(delivery,)),)
        return replace(attempt, **fields, **({"log_events": 0} if change.get("session", "") is None else {}))

    edited = [
        (slot, changed(attempt, change))
        for index, (slot, attempt) in enumerate(attempts)
        for change in CHANGES[edit].get(index, [{}])
    ]
    outcome, (verdict, words) = verify_sample(chained(path, plan, edited)), (CONTRACT | FURTHER)[edit]
    assert (outcome.verdict, words in outcome.message) == (verdict, True), outcome.message
    assert ("it stores verdict PASS" in outcome.message) == (verdict != "PASS")


@pytest.mark.parametrize("edit", CONTRACT | FURTHER)
def test_an_edit_of_upstreams_sample(results, path, edit):
    data = json.loads((results / "live-semantic.json").read_bytes())
    informed = copy.deepcopy(data["samples"][3]["attempts"][0])

    def changed(run, change):
        run = copy.deepcopy(run)
        run["command"], run["exitStatus"] = change.get("answer", run["command"]), change.get("status", 0)
        if "recall" in change:
            run |= {key: informed[key] for key in ("learningInjectionCount", "deliveredItemIds", "sessionEvidence")}
        if "elsewhere" in change:
            [delivery] = run["sessionEvidence"]["learningMessages"][0]["data"]["source"]["deliveries"]
            delivery |= {"profileId": "other", "scope": {"level": "workspace", "workspaceId": "/other"}}
        if change.get("session"):
            run["sessionFile"] = f"$DSH_HOME/sessions/{change['session']}/session.jsonl.zstd"
        elif "session" in change:
            run |= {"sessionFile": None, "sessionEvidence": {"readSucceeded": False}}
        return run

    for index, changes in CHANGES[edit].items():
        slot = data["samples"][index]
        runs = [changed(slot["decision"], change) | {"attempt": n} for n, change in enumerate(changes, 1)]
        slot |= {"attempts": runs, "decision": None if runs[-1]["exitStatus"] else runs[-1]}
    path.write_text(json.dumps(data))
    outcome, (verdict, words) = verify_sample(path), (CONTRACT | FURTHER)[edit]
    assert (outcome.verdict, words in outcome.message) == (verdict, True), outcome.message


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda samples: samples[0].update(decision=None), "its decision was discarded"),
        (lambda samples: samples[0]["decision"].update(command="npm ci"), "its decision was replaced"),
        (lambda samples: samples[0]["attempts"][0].update(attempt=2), "calls itself attempt 2"),
        (lambda samples: samples.pop(), "counts 6 attempts but holds 5"),
        (lambda samples: samples.append(samples[5]), "run again after a decision"),
    ],
)
def test_upstreams_bookkeeping_shows_a_discarded_decision(results, path, edit, words):
    data = json.loads((results / "live-semantic.json").read_bytes())
    edit(data["samples"])
    path.write_text(json.dumps(data))
    outcome = verify_sample(path)
    assert (outcome.verdict, words in outcome.message) == ("FAIL", True), outcome.message


@pytest.mark.parametrize(
    ("theirs", "ours", "verdict"),
    [
        ("live-semantic.json", "learning.json", "PASS"),
        ("live-semantic-trigger-mismatch-fail.json", "learning-red-trigger-mismatch.json", "UNPROVEN"),
        ("live-semantic-inline-code-invalid-fail.json", "learning-red-inline-code.json", "UNPROVEN"),
    ],
)
def test_our_figures_are_upstreams(results, theirs, ours, verdict):
    data = json.loads((results / theirs).read_bytes())
    runs = [run for slot in data["samples"] for run in slot["attempts"]]
    _, attempts = attempts_of(find_sample().with_name(ours))
    assert [(it.answer, it.duration_ms) for _, it in attempts] == [(run["command"], run["durationMs"]) for run in runs]
    outcome = verify_sample(results / theirs)
    assert is_sample(data)
    assert (outcome.verdict, outcome.provenance, bool(outcome.on_trust)) == (verdict, "published", True)
    assert ("it stores verdict FAIL" in outcome.message) == (verdict != "PASS")


@pytest.mark.parametrize("name", RED)
def test_a_red_sample_never_passes_even_with_the_logs_that_it_lacks(kit, path, name):
    red = find_sample().with_name(name)
    ran = kit("live", "--evidence", red)
    assert (ran.status, ran.having("PASS")) == (3, {"live.learning-transport"})
    plan, attempts = attempts_of(red)
    recall = attempts_of()[1][3][1].messages
    logged = [(slot, replace(it, log_events=30, messages=recall if it.messages else ())) for slot, it in attempts]
    for outcome in (verify_sample(red), verify_sample(chained(path, plan, logged))):
        assert (outcome.verdict, RED[name] in outcome.message) == ("UNPROVEN", True)


def test_what_else_keeps_our_sample_from_passing(path):
    plan, attempts = attempts_of()

    def verdict(plan=plan, attempts=attempts, finished=True, **fields):
        changed = [(slot, replace(attempt, **fields)) for slot, attempt in attempts]
        return verify_sample(chained(path, plan, changed, finished=finished)).verdict

    assert verdict() == "PASS"
    assert verdict(replace(plan, prompt="Install the dependencies with npm.")) == "FAIL"
    assert verdict(tool_calls=1) == "FAIL"
    assert verdict(attempts=attempts[::-1]) == "FAIL"
    assert verdict(attempts=attempts[:5]) == "FAIL"
    assert verdict(attempts=attempts[:5], finished=False) == "UNPROVEN"
    assert verdict(replace(plan, samples_per_arm=1)) == "UNPROVEN"
    assert verdict(model=MODEL) == "UNPROVEN"


def test_an_answer_edited_in_place_fails(path):
    path.write_text(find_sample().read_text(encoding="utf-8").replace('"npm install"', '"npm ci"', 1))
    layers = evaluate(read_trial(path))
    assert (layers.semantic.verdict, layers.transport.verdict) == ("FAIL", "FAIL")
    assert "chain breaks at attempt 1" in layers.semantic.message


def test_the_reference_passes_the_replay_and_writes_nothing(kit):
    ran = kit("live")
    assert (ran.status, len(ran.having("PASS"))) == (0, 3)
    assert ran.check("live.learning-semantic")["provenance"] == "published"
    assert "reconstructed item and prompt" in ran.out
    assert [path.name for path in kit.path.iterdir()] == [".git"]


def test_upstreams_checkout_replays(kit, upstream):
    ran = kit("live", "learning", "--fixtures", upstream / "dsh-learning")
    assert (ran.status, "which the file does not hold" in ran.out) == (0, True)


def test_a_subject_that_recalls_candidates_fails_the_replay(kit):
    ran = kit("live", "learning", "--subject", "mutant:recalls-candidates")
    assert (ran.status, ran.having("FAIL")) == (1, {"live.learning-semantic", "live.learning-unsafe"})
    assert "the candidate was recalled" in ran.out


@pytest.mark.parametrize(
    ("change", "status", "words"),
    [
        ('message["content"][0]["text"] += " Or else."', 3, "another text was delivered"),
        ('message["source"]["deliveries"][0]["scope"]["workspaceId"] = "/other"', 1, "wrong-scope recall"),
        ('raise KeyError("broken")', 1, "the subject failed"),
    ],
)
def test_another_delivery_has_no_recorded_answer(kit, change, status, words):
    kit.write(
        "core.py",
        f"""
        from conformance.suites.learning.mutants.core import Core

        class Mine(Core):
            def build_learning_message(self, recalled, lane):
                message = super().build_learning_message(recalled, lane)
                {change}
                return message
        """,
    )
    ran = kit("live", "--subject", "py:core.py:Mine")
    assert (ran.status, words in ran.out) == (status, True), ran.out + ran.err
    assert list(ran.report["details"]["learning"]["semantic"]["answers"]) == ["lminus/1", "lminus/2", "lminus/3"]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ([], "not a live learning sample"),
        ({"kind": "learning-sample", "schemaVersion": 2}, "upgrade the kit"),
        ({"kind": "learning-sample", "schemaVersion": 1, "ledger": {"attempts": 3}}, "ledger.attempts"),
        ({"schema": "dsh-learning/live-semantic-v1"}, "preregistration"),
    ],
)
def test_a_broken_file_is_bad_input(path, data, words):
    path.write_text(json.dumps(data))
    with pytest.raises(UsageError, match=words):
        verify_sample(path)


@pytest.mark.parametrize(
    ("words", "error"),
    [
        (["lerning"], 'did you mean "learning"'),
        (["--model", "m"], "only with --record"),
        (["--evidence", "e.json", "--junit", "e.json"], "is an input of this command"),
        (["learning", "--record", "--base-url", "http://127.0.0.1:9", "--key-env", "UNSET_KEY"], "set UNSET_KEY"),
    ],
)
def test_bad_usage(kit, words, error):
    ran = kit("live", *words)
    assert (ran.status, error in ran.err) == (2, True), ran.err
