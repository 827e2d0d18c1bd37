"""Snapshots that exist are compared, or named as left out."""

import json

import pytest

from conformance.engine.errors import UsageError
from conformance.runner.run import snapshot
from conformance.runner.settings import Settings
from conformance.runner.snapshot_keys import snapshot_key
from conformance.suites import capabilities, get_suite
from conformance.suites.chunking.case import Split

BOTH = """
    from conformance.reference.digest import digest as {name}
    from mine import split
"""
ORDER = ("-k", "snapshot or chunking.order")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (("--subject", "py:both"), "another spelling"),
        (("--subject", "py:both.py", "--cap", "whitespace=preserved"), "other capabilities"),
        (("--subject", "py:both.py"), "does not serve digest"),
    ],
)
def test_snapshots_that_are_left_out_are_named_and_fail_a_strict_run(kit, change, cause):
    kit.chunker()
    kit.write("both.py", BOTH.format(name="digest"))
    assert kit("snapshot", "--update", "--subject", "py:both.py").status == 0
    kit.write("both.py", BOTH.format(name="digets"))
    lax, strict = kit.quick(*change, *ORDER), kit("snapshot", *change, "--strict")
    assert (lax.status, strict.status) == (0, 1)
    for ran in (lax, strict):
        assert "snapshots were left out: snapshots/py-both.py/" in ran.out
        assert cause in ran.out


def test_a_new_fixed_case_or_capability_keeps_the_folder():
    suite = get_suite("chunking")
    cases = dict(suite.fixed(capabilities(suite, {}), None))
    before = snapshot_key("chunking", {}, cases, cases)
    cases["added-later"] = Split("abc", 2, 0)
    assert snapshot_key("chunking", {}, cases, cases) == before
    assert snapshot_key("chunking", {"added_later": True}, cases, cases).earlier == before.folder


def test_fixtures_add_cases_whose_snapshots_are_held_too_or_are_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "own").mkdir()
    settings = Settings(suites=("chunking",), fixtures="own", jobs=1)
    with pytest.raises(UsageError, match="--fixtures own: it holds no cases of chunking"):
        snapshot(settings)
    cases = {"mine": {"text": "aa bb", "size": 3, "overlap": 0}}
    (tmp_path / "own/more.json").write_text(json.dumps({"schemaVersion": 1, "suite": "chunking", "cases": cases}))
    before = snapshot(settings)
    assert before.verdict == "PASS"
    assert "no snapshot yet of 1 new fixed case" in before.notes[0]
    snapshot(settings, update=True)
    next(tmp_path.glob("snapshots/*/*/mine.json")).unlink()
    assert snapshot(settings).checks[0].message.startswith("mine: it has no snapshot")
