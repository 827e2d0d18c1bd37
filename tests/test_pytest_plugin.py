"""Real pytest runs in a user's project."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from conformance.pytest_plugin.optin import config_to_collect

pytestmark = pytest.mark.integration

HEAD = """
from conformance.pytest_plugin import checks

def split(text, size, overlap):
    return [(start, min(start + size, len(text))) for start in range(0, len(text), size)]

def too_long(text, size, overlap):
    return split(text, size + 1, overlap)

QUICK = dict(profile="quick", seed=1, jobs=1)
"""
DIGEST = 'suites = ["digest"]\nprofile = "quick"\nseed = 1\njobs = 1\n'


class Run:
    def __init__(self, kit, *words):
        line = [sys.executable, "-m", "pytest", "-v", "-rsx", "-p", "no:cacheprovider", *words]
        env = kit.env | {"COLUMNS": "200", "PYTEST_ADDOPTS": ""}
        done = subprocess.run(line, cwd=kit.path, env=env, capture_output=True, encoding="utf-8", timeout=200)
        self.status, self.out = done.returncode, done.stdout + done.stderr
        self.outcomes = dict(re.findall(r"::(\w+(?:\[\S+\])?) (?:<- \S+ )?([A-Z]{5,7})\b", self.out))

    def __getitem__(self, check):
        return self.outcomes[f"test_conformance[{check}]"]


def write(kit, *lines):
    kit.write("test_it.py", HEAD + "\n".join(lines))


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.json")}


@pytest.mark.nightly
def test_the_example_in_the_docs_and_its_snapshots(kit, root):
    [code] = re.findall(r"```python\n(# test_chunker.*?)```", (root / "docs/pytest.md").read_text("utf-8"), re.S)
    kit.write("test_chunker.py", code)
    ran = Run(kit, "--snapshot-update", "--snapshot-details")
    assert ran.status == 0, ran.out
    assert ran["chunking.size-bound"] == ran["chunking.snapshot"] == "PASSED"
    assert "SKIPPED" in ran.outcomes.values()
    written = files(kit.path / "snapshots")
    shutil.rmtree(kit.path / "snapshots")
    kit("snapshot", "--update", "--subject", "py:test_chunker.py:split", "--cap", "overlap=none", report=False)
    assert written and files(kit.path / "snapshots") == written

    (changed := kit.path / "snapshots" / next(iter(written))).write_text("{}")
    kit.write("test_own.py", "def test_snapshot_of_mine(snapshot):\n    assert snapshot == 1")
    ran = Run(kit, "-k", "snapshot", "--snapshot-update-new-only", "--snapshot-warn-unused")
    assert ran["chunking.snapshot"] == "FAILED" and changed.read_text() == "{}"
    assert Run(kit, "-k", "snapshot", "--snapshot-update").status == 0
    assert files(kit.path / "snapshots") == written


def test_a_failure_shows_its_case_and_is_never_locked(kit):
    write(kit, "test_conformance = checks(too_long, **QUICK)")
    ran = Run(kit, "-k", "size-bound or snapshot", "--snapshot-update")
    assert ran["chunking.size-bound"] == ran["chunking.snapshot"] == "FAILED"
    assert "no snapshot was written" in ran.out and not (kit.path / "snapshots").exists()
    assert "  input   " in ran.out and "outcomes.py" not in ran.out and "Traceback" not in ran.out
    replay = re.search("replay  conformance (.*)", ran.out)[1]
    assert kit(*replay.split(), report=False).status == 1


@pytest.mark.nightly
def test_a_known_failure_is_expected_until_it_is_fixed(kit):
    write(kit, "subject = too_long", "test_conformance = checks('py:test_it.py:subject', baseline='b.json', **QUICK)")
    kit.quick("--subject", "py:test_it.py:subject", "-k", "size-bound", "--baseline", "b.json", "--update-baseline")
    ran = Run(kit, "-k", "size-bound")
    assert (ran.status, ran["chunking.size-bound"]) == (0, "XFAIL"), ran.out
    write(kit, "subject = split", "test_conformance = checks('py:test_it.py:subject', baseline='b.json', **QUICK)")
    assert Run(kit, "-k", "size-bound")["chunking.size-bound"] == "FAILED"


def test_the_other_outcomes(kit):
    from conformance.mutants import all_mutants
    from conformance.register import get_suite

    should = {check.id for check in get_suite("chunking").checks if check.level == "should"}
    name, check = next((name, mutant.check) for name, mutant in all_mutants().items() if mutant.check in should)
    write(
        kit,
        "def refuses(text, size, overlap): raise ValueError('no')",
        f"test_warned = checks('mutant:{name}', k='{check}', **QUICK)",
        f"test_strict = checks('mutant:{name}', k='{check}', strict=True, **QUICK)",
        "test_unproven = checks(refuses, k='size-bound', **QUICK)",
        "test_none_claimed = checks(split, k='snapshot', **QUICK)",
    )
    ran = Run(kit)
    assert ran.outcomes[f"test_warned[{check}]"] == "PASSED" and f"ConformanceWarning: WARN {check}" in ran.out
    assert ran.outcomes[f"test_strict[{check}]"] == "FAILED"
    assert ran.outcomes["test_unproven[chunking.size-bound]"] == "FAILED" and "UNPROVEN chunking.size-bound" in ran.out
    assert ran.outcomes["test_none_claimed[chunking.snapshot]"] == "SKIPPED"


def test_what_a_suite_could_not_do_fails_one_test():
    from conformance.engine.results import CheckResult, Report, SuiteResult
    from conformance.pytest_plugin.outcomes import _judge

    checks = CheckResult("pool.a", "must", "PASS"), CheckResult("pool.b", "must", "PASS")
    report = Report(1, "UNPROVEN", checks, suites=(SuiteResult("pool", {}, 1, 0, 0, unproven=("it ended early",)),))
    with pytest.raises(pytest.fail.Exception, match="UNPROVEN pool: it ended early"):
        _judge(report, checks[0])
    _judge(report, checks[1])


def test_xdist_workers_share_one_run_of_the_selected_checks(kit):
    write(kit, "test_conformance = checks('reference', ['pool', 'digest'], **QUICK)")
    kit.write(
        "conftest.py",
        """
        from conformance.pytest_plugin import running

        def logged(settings, run=running.run):
            report = run(settings)
            with open("runs.log", "a") as log:
                print(*(check.id for check in report.checks), file=log)
            return report

        running.run = logged
        """,
    )
    ran = Run(kit, "-n", "2", "-k", "pool.identity] or pool.bounds or pool.names")
    assert ran.status == 0 and "3 passed" in ran.out and "[gw0]" in ran.out and "[gw1]" in ran.out, ran.out
    [line] = (kit.path / "runs.log").read_text().splitlines()
    assert set(line.split()) == {"pool.identity", "pool.bounds", "pool.names"}


@pytest.mark.nightly
def test_the_config_alone(kit):
    kit.write("tests/test_own.py", "def test_own(): pass")
    project = f'[tool.pytest.ini_options]\ntestpaths = ["tests"]\n[tool.conformance]\n{DIGEST}'
    kit.write("pyproject.toml", f"{project}pytest = true")
    both = {"test_conformance[digest.no-crash]": "PASSED", "test_own": "PASSED"}
    assert Run(kit, "-k", "no-crash or own").outcomes == both
    assert Run(kit, "tests").outcomes == {"test_own": "PASSED"}
    ran = Run(kit, "pyproject.toml::test_conformance[digest.no-crash]", "--conformance")
    assert " 1 passed" in ran.out, ran.out
    kit.write("pyproject.toml", project)
    assert Run(kit, "tests", "--conformance", "-k", "no-crash or own").outcomes == both


def test_the_config_of_each_folder_that_is_named(kit):
    kit.write("one/conformance.toml", DIGEST + 'pytest = true\nk = "no-crash"\n')
    kit.write("two/conformance.toml", DIGEST + 'subject = "py:mine.py"\nk = "no-crash"\n')
    kit.write("two/mine.py", "def digest(files): raise NameError")
    assert "1 passed" in Run(kit, "one", "two").out
    assert "1 failed, 1 passed" in Run(kit, "--conformance", "one", "two").out


def test_bad_usage_is_one_clear_error(kit):
    kit.write("test_lambda.py", HEAD + "test_conformance = checks(lambda text, size, overlap: [])")
    kit.write("test_typo.py", HEAD + "test_conformance = checks(split, profil='quick')")
    write(kit, "test_conformance = checks('reference', ['digest', 'pool'], fixtures='absent', **QUICK)")
    ran = Run(kit, "--continue-on-collection-errors")
    assert " 3 errors" in ran.out, ran.out
    for words in ("cannot be imported by name", 'did you mean "profile"', "absent: no such folder"):
        assert words in ran.out
    assert "UsageError" not in ran.out


def test_a_broken_config_does_not_switch_the_checks_off(kit):
    kit.write("conformance.toml", "pytest = tru")
    ran = Run(kit)
    assert ran.status == 2 and "not valid TOML" in ran.out and " 1 error" in ran.out


def test_a_config_saved_as_utf16_is_read_as_the_command_reads_it(kit):
    for wanted in ("true", "false"):
        (kit.path / "conformance.toml").write_text(f"{DIGEST}pytest = {wanted}\n", encoding="utf-16")
        assert bool(config_to_collect(kit.path, asked=False)) == (wanted == "true")


def test_it_costs_nothing_where_it_is_not_used(kit):
    kit.write("conformance.toml", DIGEST)
    kit.write(
        "test_own.py",
        """
        import sys

        def test_own():
            assert "conformance.pytest_plugin" in sys.modules
            assert not {"msgspec", "conformance.runner", "conformance.engine"} & sys.modules.keys()
        """,
    )
    assert Run(kit).outcomes == {"test_own": "PASSED"}


def test_each_subject_of_a_config_has_its_tests_and_one_that_cannot_load_is_one_failure(kit):
    kit.chunker()
    entry = {
        "check": "chunking.no-loss",
        "kind": "text",
        "reason": "r",
        "input": {"text": "a", "size": 1, "overlap": 0},
    }
    kit.write("known.json", json.dumps({"schemaVersion": 1, "known": [entry]}))
    tables = {
        "files": '"reference"\nsuites = ["digest"]',
        "lost": '"py:no.py"',
        "old": '"py:mine.py"\nbaseline = "known.json"',
    }
    lines = "".join(f"[subjects.{name}]\nsubject = {rest}\n" for name, rest in tables.items())
    kit.write("conformance.toml", f'pytest = true\nprofile = "quick"\njobs = 1\nk = "no-crash or no-loss"\n{lines}')
    ran = Run(kit)
    assert ran["files-digest.no-crash"] == ran["old-chunking.no-crash"] == "PASSED"
    assert ran["lost-loads"] == ran["old-chunking.no-loss"] == "FAILED"
    assert "\nSTALE chunking.no-loss" in ran.out and "\nPASS " not in ran.out
    assert "2 failed, 2 passed" in Run(kit, "-n", "2").out
