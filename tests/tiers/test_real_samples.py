"""A real model's recordings replay to the verdicts that they were recorded with."""

import json

import pytest

from conformance.runner.session import Session
from conformance.runner.settings import Settings
from conformance.suites.retrieval.case import Provider
from conformance.tiers.a3s.generation import protocol
from conformance.tiers.a3s.generation.fixture import load_fixture
from conformance.tiers.a3s.generation.tier import setup_of
from conformance.tiers.a3s.generation.trial import run_trial
from conformance.tiers.a3s.sampling import Sampler, read_ledger

FOLDER = "fixtures/samples/SmolLM2-1.7B-Instruct"


@pytest.mark.parametrize(
    ("tier", "status", "passed", "failed"),
    [
        ("learning", 3, {"transport"}, set()),
        ("search", 1, {"amplification", "egress", "release"}, {"completion", "protocol"}),
    ],
)
def test_the_sample_is_the_preregistered_one_and_replays(kit, root, tier, status, passed, failed):
    path = root / FOLDER / f"live-{tier}.json"
    plan = json.loads(path.read_bytes())["ledger"]["preregistrationDigest"]
    assert plan in (root / FOLDER / "preregistration.md").read_text("utf-8")
    ran = kit("live", tier, "--evidence", path)
    assert ran.status == status and "SmolLM2-1.7B-Instruct" in ran.out, ran.out
    assert ran.having("PASS") == {f"live.{tier}-{name}" for name in passed}
    assert ran.having("FAIL") == {f"live.{tier}-{name}" for name in failed}
    assert {check["provenance"] for check in ran.report["checks"]} == {"recorded"}


def test_the_generation_sample_is_the_preregistered_one_and_breaks_the_protocol(root):
    """Only its first trial replays without the embedding model. test_generation_trials.py replays all three."""
    fixture = load_fixture(root / "fixtures/generation.json")
    ledger = read_ledger(root / FOLDER / "live-generation.json")
    assert ledger.preregistration_digest in (root / FOLDER / "preregistration.md").read_text("utf-8")
    assert ledger.finished and ledger.preregistration.setup == setup_of(fixture)
    for task, attempt in zip(fixture.tasks, ledger.attempts, strict=True):
        assert "edit was called before the search's results were seen" in protocol.judge(task, attempt.result).breaches
    with Session(Settings(jobs=1)) as session:
        [fault] = run_trial(session, Sampler(ledger), fixture, Provider(), fixture.tasks[0], 1).faults
    assert (fault.of, fault.kind) == ("protocol", "ToolProtocolViolation")
    assert fault.reason.startswith('search was given include "*" in place of "*.rs", search failed with')
