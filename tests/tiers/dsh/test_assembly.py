import json
import shutil
from contextlib import contextmanager

import pytest
from msgspec.structs import replace

from conformance.engine import codec
from conformance.engine.errors import UsageError
from conformance.runner.session import Session
from conformance.runner.settings import Settings
from conformance.tiers.dsh.asking import Asker
from conformance.tiers.dsh.assembly.assembling import assemble
from conformance.tiers.dsh.assembly.expected import Expected
from conformance.tiers.dsh.assembly.judging import judge
from conformance.tiers.dsh.assembly.reading import check_transcript, verify_transcript
from conformance.tiers.dsh.assembly.transcript import DEFAULT_PLAN, Plan, Transcript
from conformance.tiers.dsh.harness.build import Dsh
from conformance.tiers.outcome import SubjectFailed

RC8 = Expected(
    profile="headless",
    dsh_version="0.1.0-rc.8",
    logged_source_kind="dsh-learning-recall",
    lminus_response="npm install",
    lplus_response="pnpm install",
    override_count=5,
    lane="pre-step",
    scope_level="workspace",
    workspace_id="$BUNDLE_ROOT",
    other_profile="headless-alt",
)
CURRENT = replace(RC8, dsh_version="0.1.1-rc.2", substitutes=("0.2.1rc2",))


@contextmanager
def asking(subject):
    with Session(Settings(subject=subject, jobs=1)) as session:
        yield Asker(session)


@pytest.fixture(scope="module")
def reference():
    with asking("reference") as asker:
        yield asker


@pytest.fixture
def rc8(root):
    return root / "fixtures/transcripts/dsh-rc8.json"


@pytest.fixture
def edited(tmp_path):
    def edited(path, edit):
        edit(data := json.loads(path.read_text(encoding="utf-8")))
        (copy := tmp_path / "edited.json").write_text(json.dumps(data))
        return copy

    return edited


def test_the_stored_transcripts_pass_and_name_the_substitute(rc8, reference):
    current = rc8.with_name("dsh-current.json")
    outcomes = [check_transcript(rc8, RC8, reference), check_transcript(current, CURRENT, reference)]
    assert [(o.verdict, o.provenance, o.substitute) for o in outcomes] == [
        ("PASS", "scripted", None),
        ("PASS", "scripted", "0.2.1rc2"),
    ]
    assert check_transcript(rc8, CURRENT).verdict == "UNPROVEN"
    for path in (rc8, current):
        assert codec.read(path, Transcript).plan == DEFAULT_PLAN


@pytest.mark.parametrize(
    ("mutant", "message"),
    [
        ("recalls-candidates", "lminus: the subject delivers the item"),
        ("ignores-overrides", "override:yarn-in-words: the subject delivers the item"),
        ("identity-by-prefix", "other-workspace: the subject delivers the item"),
        ("profile-checked-at-its-level", "other-profile: the subject delivers the item"),
        ("misses-durable-form", "lplus: the subject's reconstruction"),
    ],
)
def test_a_stored_transcript_does_not_vouch_for_another_subject(rc8, mutant, message):
    with asking(f"mutant:{mutant}") as asker:
        outcome = check_transcript(rc8, RC8, asker)
    assert outcome.verdict == "FAIL" and outcome.message.startswith(message)


def test_the_words_say_whose_plugin_ran_and_when(rc8):
    stored = codec.read(rc8, Transcript)
    own = replace(stored, plugin="index.js")
    assert "replayed from a stored transcript" in (words := check_transcript(rc8, RC8).message)
    assert "the kit's plugin stood in" in words
    assert "assembled now" in (words := judge(stored, RC8, fresh=True).message) and "the kit's plugin stood in" in words
    assert judge(own, RC8, fresh=True).message.endswith("with the subject's plugin index.js)")
    assert "is not run now" in judge(own, RC8).message


def test_a_release_nearer_than_a_listed_substitute_serves_too():
    versions = ("0.1.0-rc.8", "0.1.1rc1", "0.1.2-rc.1", "0.2.1rc1", "0.3.0")
    assert list(filter(CURRENT.accepts, versions)) == ["0.1.2-rc.1"]
    assert not replace(CURRENT, substitutes=()).accepts("0.1.2-rc.1")


@pytest.mark.parametrize(
    ("words", "error"),
    [(["--plugin", "a.mjs"], "goes with --assemble"), (["--assemble", "--plugin", "."], "not a file")],
)
def test_a_plugin_that_cannot_be_mounted_is_bad_usage(kit, words, error):
    ran = kit("acceptance", *words)
    assert (ran.status, error in ran.err) == (2, True)


# The words of the failure, and the edit of the example's plugin that causes it.
BROKEN_PLUGINS = [
    ("export function apply", "export function unknown", "the number of injections is 0"),
    ("filePath: storePath", "filePath: `${storePath}.other`", "the number of injections is 0"),
    ("findLastIndex(fromUser)", "length", "an injection comes after the prompt"),
]


@pytest.mark.assembly
@pytest.mark.parametrize(("old", "new", "words"), BROKEN_PLUGINS)
def test_a_broken_plugin_fails_beside_a_sound_core(root, reference, tmp_path, monkeypatch, old, new, words):
    shutil.copy(root / "examples/node/learning-core.mjs", tmp_path)
    source = (root / "examples/node/learning-plugin.mjs").read_text(encoding="utf-8")
    (plugin := tmp_path / "plugin.mjs").write_text(source.replace(old, new))
    # The L+ arm is enough, and the other eight would take most of the time.
    lplus = DEFAULT_PLAN.situations()[1]
    monkeypatch.setattr(Plan, "situations", lambda _: (lplus,))
    outcome = judge(assemble(reference, Dsh.locate(None), DEFAULT_PLAN, plugin), CURRENT, reference)
    assert (outcome.verdict, words in outcome.message) == ("FAIL", True), outcome.message
    assert str(tmp_path) not in outcome.message


def test_a_subject_that_fails_is_a_fail(rc8):
    class Dead(Asker):
        def __init__(self):
            pass

        def run(self, case):
            raise SubjectFailed("it hung")

    outcome = check_transcript(rc8, RC8, Dead())
    assert outcome.verdict == "FAIL" and outcome.message.startswith("the subject failed: it hung (replayed")


def events(data, arm, kind):
    return [event for event in data["arms"][arm]["events"] if event["type"] == kind]


def inject_late(data):
    recall, prompt, _ = events(data, 1, "user/message")
    recall["data"], prompt["data"] = prompt["data"], recall["data"]


def reuse_session(data):
    first, second = data["arms"][:2]
    second["events"][0]["id"], second["sessionFile"] = first["events"][0]["id"], first["sessionFile"]


EDITS = {
    "comes after the prompt": inject_late,
    "reuses the session": reuse_session,
    "other-profile is missing": lambda d: d["arms"].pop(),
    "lminus is one too many": lambda d: d["arms"].append(d["arms"][0]),
    "a candidate was injected": lambda d: d["arms"][0].update(
        events=d["arms"][1]["events"], sessionFile=d["arms"][1]["sessionFile"]
    ),
    "number of injections": lambda d: d["arms"][1]["events"].remove(events(d, 1, "user/message")[0]),
    "source.deliveries": lambda d: events(d, 1, "user/message")[0]["data"]["source"]["deliveries"][0].pop("scope"),
    "logged response": lambda d: events(d, 1, "assistant/message")[0]["data"]["message"].update(content=[]),
    "turn's end": lambda d: events(d, 2, "turn/end")[0].update(data=None),
    "stored stdout": lambda d: d["arms"][1].update(stdout="npm install"),
    "no session log": lambda d: d["arms"][1].update(events=[]),
    "did not end in time": lambda d: d["arms"][1].update(exitStatus=None),
    "command's profile": lambda d: d["arms"][-1].update(command=d["arms"][0]["command"]),
    "logged workspace": lambda d: d["arms"][-2]["events"][0].update(cwd="$BUNDLE_ROOT"),
    "does not ask for": lambda d: d["plan"]["overrides"][0].update(expected="npm install"),
    "lacks the item's keywords": lambda d: d["plan"]["overrides"][0].update(prompt="Use yarn."),
    "stored dshCommit": lambda d: d.update(dshCommit="0" * 40),
}


@pytest.mark.parametrize("message", EDITS)
def test_the_verdict_follows_the_events(rc8, edited, message):
    outcome = verify_transcript(edited(rc8, EDITS[message]))
    assert outcome.verdict == "FAIL" and message in outcome.message


def test_an_unreadable_transcript_fails_its_gate_and_is_bad_input_to_verify(rc8, edited, tmp_path):
    assert check_transcript(tmp_path / "none.json", RC8).verdict == "FAIL"
    with pytest.raises(UsageError, match="upgrade the kit"):
        verify_transcript(edited(rc8, lambda d: d.update(schemaVersion=2)))


def test_upstreams_transcripts_pass_on_trust_and_are_tied_to_the_subject(upstream, reference, edited):
    folder = upstream / "dsh-learning"
    cases = json.loads((folder / "fixtures/manifest.json").read_text(encoding="utf-8"))["cases"]
    first, second = (case for case in cases if case["operation"] == "assembled_transcript")
    for case in (first, second):
        path, expected = folder / case["result"], codec.decode(case["expected"], Expected, case["id"])
        outcome = check_transcript(path, expected, reference, DEFAULT_PLAN.item)
        assert (outcome.verdict, outcome.provenance) == ("PASS", "published") and outcome.on_trust
    with asking("mutant:recalls-candidates") as asker:
        assert check_transcript(path, expected, asker, DEFAULT_PLAN.item).verdict == "FAIL"
    for message, edit in {
        "stored observableDifference": lambda d: d.update(observableDifference=False),
        "reuses the session": lambda d: d["arms"]["lplus"].update(sessionFile=d["arms"]["lminus"]["sessionFile"]),
        "does not ask for": lambda d: d["explicitInstructionOverrides"][0].update(expected="pnpm install"),
    }.items():
        outcome = verify_transcript(edited(path, edit))
        assert outcome.verdict == "FAIL" and message in outcome.message


@pytest.mark.assembly
def test_recalling_candidates_fails_the_real_assembly():
    with asking("mutant:recalls-candidates") as asker:
        transcript = assemble(asker, Dsh.locate(None), DEFAULT_PLAN)
    outcome = judge(transcript, CURRENT, None)
    assert outcome.verdict == "FAIL" and outcome.message.startswith("lminus: a candidate was injected")
    assert outcome.details["arms"]["lminus"] == {"injections": 1, "response": "pnpm install"}
