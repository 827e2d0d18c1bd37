import json
import shutil

import pytest

from conformance.runner.settings import Settings
from conformance.suites.learning import mentions
from conformance.tiers.dsh.acceptance import manifest
from conformance.tiers.dsh.acceptance.decision import acceptance
from conformance.tiers.verify import verify

pytestmark = pytest.mark.integration

OPTIONAL = {"acceptance.aggregate-canary", "acceptance.sealed-holdout"}


@pytest.fixture
def decide(kit, monkeypatch):
    """In this process, which saves starting the command."""
    monkeypatch.chdir(kit.path)
    return lambda subject: acceptance(Settings(subject=subject))


def test_the_reference_passes_ten_gates_and_the_layers_and_writes_nothing(kit):
    ran = kit("acceptance")
    assert ran.status == 0, ran.out
    assert ran.having("UNPROVEN") == OPTIONAL
    assert len(ran.having("PASS")) == 10 + 7 + 1
    assert sum(bool(check["noProofOf"]) for check in ran.report["checks"]) == 19
    assert "PASS (substitute: 0.2.1rc2) acceptance.gate-10 [scripted]" in ran.out
    assert ran.check("acceptance.semantic-gate")["provenance"] == "published"
    assert [path.name for path in kit.path.iterdir()] == [".git"]


@pytest.mark.parametrize("core", ["examples/node/learning-core.mjs", "tests/fakes/literal_core.mjs"])
def test_javascript_cores_pass(kit, root, program, core):
    program("node")
    ran = kit("acceptance", "--subject", f"dsh-core:{root / core}")
    assert ran.status == 0, ran.out


def test_upstreams_fixtures_pass_unmodified(kit, upstream):
    ran = kit("acceptance", "--fixtures", upstream / "dsh-learning")
    assert ran.status == 0, ran.out
    assert "8/8 scenarios, 72/72 probes" in ran.check("acceptance.gate-8")["message"]
    assert "acceptance.gate-9 [published, on trust]" in ran.out


@pytest.mark.parametrize(
    ("mutant", "gates"),
    [
        ("ignores-keywords", {5, 8}),
        ("any-one-group", {5, 8}),
        ("no-word-boundaries", {5, 8}),
        ("profile-checked-at-its-level", {3, 9, 10}),
        ("first-hit-only", {1}),
        ("adopts-all", {1}),
        ("honours-lifecycle", {7}),
        ("get-returns-nothing", {1, 9, 10}),
        ("ignores-overrides", {4, 8, 9, 10}),
        ("recalls-candidates", {1, 2, 7, 8, 9, 10}),
        ("believes-any-event", {6, 8, 9, 10}),
    ],
)
def test_a_broken_core_fails_the_gates_that_it_breaks(decide, mutant, gates):
    report = decide(f"mutant:{mutant}")
    failed = {check.id for check in report.checks if check.verdict == "FAIL" and ".gate-" in check.id}
    assert (report.exit_status, failed) == (1, {f"acceptance.gate-{n}" for n in gates})


def test_no_implementation_gives_the_baseline_result(kit):
    kit.write("empty.py", "")
    ran = kit("acceptance", "--subject", "py:empty.py")
    assert (ran.status, ran.having("PASS")) == (3, set())
    assert {case["evidence"] for case in ran.report["details"]["cases"].values()} == {"IMPLEMENTATION_MISSING"}
    assert kit("acceptance", "--subject", "refrence").status == 2


def test_the_results_are_held_to_their_snapshots(kit, root):
    shutil.copytree(root / "snapshots", kit.path / "snapshots")
    [path] = kit.path.glob("snapshots/reference/acceptance-*/adoption.json")
    path.write_text(path.read_text().replace('"afterAdopt": 1', '"afterAdopt": 2'))
    ran = kit("acceptance")
    assert (ran.status, ran.having("FAIL")) == (1, {"acceptance.snapshot"})


def test_only_keywords_keep_our_neighbouring_prompts_out():
    plan = manifest.load(None)
    [matrix] = [plan.scenarios(case) for case in plan.manifest.cases if case.suite]
    for scenario in matrix.scenarios:
        terms = (*scenario.trigger.exclusions, *scenario.trigger.override_terms)
        assert not any(mentions.contained(term, scenario.prompts.adjacent_negative) for term in terms)
        groups, prompt = scenario.trigger.keyword_groups, scenario.prompts.explicit_override
        assert all(any(mentions.standalone(term, prompt) for term in group) for group in groups)


@pytest.mark.parametrize(
    ("name", "status"),
    [
        *[("fixtures/manifest", 0), ("fixtures/scenarios", 0), ("benchmark/results/scenarios", 0)],
        *[("benchmark/results/acceptance", 0), ("benchmark/results/baseline", 3)],
        *[("benchmark/results/live-semantic", 0), ("benchmark/results/assembled-transcript", 0)],
    ],
)
def test_verify_recomputes_upstreams_files(upstream, name, status):
    assert verify([upstream / f"dsh-learning/{name}.json"]).exit_status == status


def test_verify_does_not_believe_a_stored_matrix(kit, decide):
    matrix = decide("reference").details["cases"]["matrix"]["evidence"]
    matrix["scenarios"][0]["probes"][0]["actual"] = 1
    ran = kit("verify", kit.write("matrix.json", json.dumps(matrix)))
    assert ran.status == 1
    assert "it stores overall PASS, not FAIL" in ran.out
