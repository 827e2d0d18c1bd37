"""The published findings agree with the baselines, the pins and the pages."""

import importlib
import re

import pytest

from conformance.engine.results import CheckResult, Finding, Report


@pytest.fixture
def tool(root, monkeypatch):
    monkeypatch.syspath_prepend(root / "tools")
    return importlib.import_module


def test_the_pages_are_current(tool):
    for path, write in tool("scoreboard").PAGES.items():
        assert path.read_text("utf-8") == write(), "run: python tools/scoreboard.py"


def test_each_baseline_is_listed_at_its_pinned_release(root, tool):
    presets = tool("findings").read().presets
    assert sorted(each.path for each in presets) == sorted(root.glob("baselines/libraries/*.json"))
    pins = "".join(path.read_text("utf-8") for path in (*root.glob("tools/*.txt"), root / "tox.ini"))
    for each in presets:
        assert re.search(rf"{each.library}(\[.*\])?(==|@){re.escape(each.release)}\s", pins), each.library


def test_each_known_failure_has_a_reason_and_a_finding(tool):
    found = tool("findings").read()
    told = {(each.library, check) for each in found.findings if not each.fixed_in for check in each.checks}
    known = [(preset.library, entry) for preset in found.presets for entry in preset.known]
    assert {(library, entry.check) for library, entry in known} == told
    assert not any("Not explained yet" in entry.reason for _, entry in known)
    assert all(each.promise for each in found.findings if each.by_design)


def test_a_rerun_tells_new_and_fixed_faults_from_known_ones(tool):
    findings = (Finding("old", "as ever", reason="known"), Finding("other", "it broke"))
    checks = (CheckResult("a.b", "must", "FAIL", findings=findings), CheckResult("a.c", "must", "PASS", stale=("x",)))
    lines = tool("rerun").changes(Report(1, "FAIL", checks))
    assert list(lines) == ["new    a.b (other): it broke", "fixed  a.c (x)"]
