"""A real model's recordings replay to the verdicts that they were recorded with."""

import json

import pytest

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
