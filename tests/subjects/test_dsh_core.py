import json

import pytest

pytestmark = pytest.mark.integration

BASELINE = ("--baseline", "builtin:dsh-learning-bundle-0.3")
# The eight changes that still pass dsh-learning-bundle's own 72 probes.
BROKEN = {
    "never checks keywords": ("neighbours", "return trigger.keywordGroups.every(", "return [].every("),
    "accepts any one group": ("neighbours", "trigger.keywordGroups.every(", "trigger.keywordGroups.some("),
    "drops word boundaries": (
        "neighbours",
        "before + term.replace(/\\W/g, '\\\\$&') + after",
        "term.replace(/\\W/g, '\\\\$&')",
    ),
    "checks the profile at its level": ("scope-isolation", "if (item.profileId", "if (!key && item.profileId"),
    "returns the first hit": ("adopted-recalled", "return hits;", "return hits.slice(0, 1);"),
    "adopts every item": ("adopt", "of [found]", "of items"),
    "honours a lifecycle": ("recording-never-activates", "'candidate'", "input.lifecycle ?? 'candidate'"),
    "gets nothing": ("get", "get: (id) => list().find((item) => item.id === id)", "get: () => undefined"),
}


@pytest.fixture
def source(root, program):
    program("node")
    return (root / "tests/fakes/literal_core.mjs").read_text(encoding="utf-8")


def test_a_core_like_upstreams_fails_only_what_the_shipped_baseline_explains(kit, source):
    kit.write("core.mjs", source)
    ran = kit(
        "run",
        "--subject",
        "dsh-core:core.mjs",
        "--seed",
        "1",
        "--profile",
        "quick",
        "--jobs",
        "1",
        "--strict",
        *BASELINE,
    )
    assert ran.status == 0, ran.out
    assert {check["id"]: check["level"] for check in ran.report["checks"] if check["known"]} == {
        "learning.unique-ids": "must",
        "learning.malformed-lists": "must",
        "learning.reused-id": "must",
        "learning.locale": "must",
        "learning.override": "must",
        "learning.text-exclusion": "should",
        "learning.override-spelling": "should",
        "learning.stray-identity": "should",
        "learning.adoption-time": "should",
    }


@pytest.mark.parametrize("fault", BROKEN)
def test_each_broken_core_is_caught(kit, source, fault):
    check, old, new = BROKEN[fault]
    assert source.count(old) == 1
    kit.write("core.mjs", source.replace(old, new))
    ran = kit.quick("--subject", "dsh-core:core.mjs", "-k", f"learning.{check}", "--budget", "1ms", *BASELINE)
    assert ran.status == 1
    assert f"learning.{check}" in ran.having("FAIL")


@pytest.mark.nightly
def test_a_package_with_an_asynchronous_core_that_prints(kit, source):
    kit.write("pkg/lib/sync.mjs", source)
    kit.write("pkg/package.json", json.dumps({"exports": {"./core": {"import": "./lib/core.mjs"}}}))
    kit.write(
        "pkg/lib/core.mjs",
        """
        import * as sync from './sync.mjs';
        export * from './sync.mjs';
        export const createLearningStore = async (options) => {
          console.log('opening');
          const methods = Object.entries(sync.createLearningStore(options));
          return Object.fromEntries(methods.map(([name, method]) => [name, async (value) => method(value)]));
        };
        """,
    )
    assert kit.quick("--subject", "dsh-core:pkg", *BASELINE).status == 0


def test_a_missing_export_is_named(kit, source):
    kit.write("core.mjs", source.replace("export function recallLearning", "function recallLearning"))
    ran = kit("run", "--subject", "dsh-core:core.mjs")
    assert ran.status == 2
    assert "does not export recallLearning" in ran.err
