"""Snapshots that exist are compared, or else the run does not pass."""

import json

import pytest

from conformance.engine.errors import UsageError
from conformance.register import capabilities, get_suite
from conformance.runner.loading import load_settings
from conformance.runner.run import run, snapshot
from conformance.runner.settings import Settings
from conformance.runner.snapshot_keys import snapshot_key
from conformance.suites.chunking.case import Split

BOTH = """
    from conformance.reference.digest import digest as {name}
    from mine import split
"""


@pytest.fixture
def locked(kit, monkeypatch):
    monkeypatch.chdir(kit.path)
    kit.chunker()
    assert snapshot(Settings(subject="py:mine.py:split", jobs=1), update=True).verdict == "PASS"


def compared(**settings):
    return run(load_settings({"subject": "py:mine.py:split", "k": "snapshot", "jobs": 1} | settings))


@pytest.mark.parametrize(
    "change",
    [
        {"subject": "py:mine.py"},
        {"subject": "py:./mine.py"},
        {"subject": "py:mine:split"},
        {"cap": {"whitespace": "preserved"}},
    ],
)
def test_snapshots_are_compared_under_another_spelling_or_capability(kit, locked, change):
    assert compared(**change).verdict == "PASS"
    kit.chunker("size -= size > 9")
    [check] = compared(**change).checks
    assert check.verdict == "FAIL" and "observed.chunks" in check.message


def test_snapshots_are_compared_whatever_their_key_was(kit, locked):
    """A release that changes a capability's default changes the key."""
    [folder] = kit.path.glob("snapshots/*/*")
    folder = folder.rename(folder.with_name("chunking-00000000"))
    assert compared().checks[0].examples == len(list(folder.glob("*.json")))
    (folder / "prose.json").unlink()
    assert compared().verdict == "UNPROVEN"


def test_a_run_that_leaves_out_another_subjects_snapshots_does_not_pass(kit, locked):
    kit.chunker(name="renamed.py")
    lax, strict = (compared(subject="py:renamed.py", strict=strict) for strict in (False, True))
    assert (lax.exit_status, strict.exit_status) == (3, 1)
    assert "snapshots were left out: snapshots/py-mine.py-split/" in lax.checks[0].message
    kit.write("conformance.toml", 'subject = "py:mine.py"')
    assert compared(subject="py:renamed.py", k="snapshot or bad-options", profile="quick").exit_status == 0


def test_nor_does_one_of_a_subject_that_has_stopped_serving_a_suite(kit, locked):
    kit.write("both.py", BOTH.format(name="digest"))
    snapshot(Settings(subject="py:both.py", jobs=1), update=True)
    kit.write("both.py", BOTH.format(name="digets"))
    report = compared(subject="py:both")
    assert (report.exit_status, "does not serve digest" in report.checks[1].message) == (3, True)


def test_a_new_fixed_case_keeps_the_folder():
    suite = get_suite("chunking")
    cases = dict(suite.fixed(capabilities(suite, {}), None))
    before = snapshot_key("chunking", {}, cases, cases)
    cases["added-later"] = Split("abc", 2, 0)
    assert snapshot_key("chunking", {}, cases, cases) == before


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
