import json

import pytest
from msgspec.structs import replace

from conformance.contracts.values import Value
from conformance.engine import codec
from conformance.engine.errors import UsageError
from conformance.tiers.ledger import Ledger, digest, recording

PLAN = {"model": "one", "samples": 3}


class Evidence(Value):
    ledger: Ledger[dict, str]


def read(path):
    return codec.read(path, Evidence).ledger


@pytest.fixture
def path(tmp_path):
    return tmp_path / "evidence" / "sample.json"


def test_the_plan_and_each_attempt_are_on_disk_before_the_next_runs(path):
    def run():
        return json.dumps([entry.result is not None for entry in read(path).attempts])

    with recording(path, PLAN, read, Evidence) as recorder:
        assert (read(path).preregistration_digest, read(path).attempts) == (digest(PLAN), ())
        assert [recorder.attempt(slot, run) for slot in "ab"] == ["[false]", "[true, false]"]
        recorder.finish()
    assert read(path).finished
    assert list(read(path).breaks()) == []


def test_an_interrupted_attempt_stays_when_the_run_resumes(path):
    def interrupted():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), recording(path, PLAN, read, Evidence) as recorder:
        recorder.attempt("a", interrupted)
    with recording(path, PLAN, read, Evidence) as recorder:
        recorder.attempt("a", lambda: "second")
    assert read(path).results("a") == [None, "second"]
    assert list(read(path).breaks()) == []


EDITS = {
    "first dropped": (lambda it: replace(it, attempts=it.attempts[1:]), "at attempt 1"),
    "middle dropped": (lambda it: replace(it, attempts=it.attempts[::2]), "at attempt 2"),
    "last dropped": (lambda it: replace(it, attempts=it.attempts[:-1]), "seal"),
    "reordered": (lambda it: replace(it, attempts=it.attempts[::-1]), "at attempt 1"),
    "replaced": (lambda it: replace(it, attempts=(*it.attempts[:2], replace(it.attempts[2], result="x"))), "attempt 3"),
    "reopened": (lambda it: replace(it, finished=False), "seal"),
    "other plan": (lambda it: replace(it, preregistration={}), "preregistration"),
    "other plan and digest": (lambda it: replace(it, preregistration={}, preregistration_digest=digest({})), "chain"),
}


@pytest.mark.parametrize(("edit", "words"), EDITS.values(), ids=EDITS)
def test_an_edit_is_detected(edit, words):
    ledger = Ledger.begin(PLAN)
    for slot in "abc":
        ledger = ledger.start(slot, None).complete(slot.upper())
    assert words in next(edit(ledger.finish()).breaks())


@pytest.mark.parametrize(
    ("stored", "words"),
    [
        (codec.encode(Evidence(Ledger.begin(PLAN).finish())), "finished sample"),
        (codec.encode(Evidence(Ledger.begin(PLAN | {"model": "two"}))), "another model"),
        (codec.encode(Evidence(replace(Ledger.begin(PLAN).finish(), finished=False))), "seal"),
        ({"notes": "mine"}, "unknown key"),
    ],
)
def test_earlier_evidence_is_never_overwritten(tmp_path, stored, words):
    (path := tmp_path / "sample.json").write_text(json.dumps(stored))
    with pytest.raises(UsageError, match=f"{words}.*never overwritten"), recording(path, PLAN, read, Evidence):
        pass
    assert path.read_text() == json.dumps(stored)


def test_two_runs_cannot_share_a_file(path):
    first, second = (recording(path, PLAN, read, Evidence) for _ in range(2))
    with first, pytest.raises(UsageError, match="another run"), second:
        pass
