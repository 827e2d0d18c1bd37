"""A `checks()` that pytest never runs fails the run. These are real pytest runs in a user's project."""

import subprocess
import sys

import pytest

HEAD = "import pytest\nfrom conformance.pytest_plugin import checks\ndef test_plain(): pass\n"
CALL = 'checks("py:test_a.py:digest", k="no-crash", profile="quick", seed=1, jobs=1)'
LOST = "pytest does not collect this checks(), so it runs nothing; write `test_conformance = checks(...)`"


def run(kit, *words):
    line, env = [sys.executable, "-m", "pytest", "-q", *words], kit.env | {"PYTEST_ADDOPTS": ""}
    done = subprocess.run(line, cwd=kit.path, env=env, capture_output=True, encoding="utf-8", timeout=200)
    return done.returncode, done.stdout + done.stderr


def test_each_lost_call_is_named(kit):
    lost = {
        "test_name.py": "conformance = checks()",
        "test_unbound.py": "checks()",
        "test_list.py": "test_all = [checks()]",
        "test_rebound.py": "test_it = checks()\ndef test_it(): pass",
        "test_class.py": "class Mine: test_it = checks()",
        "test_member.py": "class TestMine: it = checks()",
        "conftest.py": "test_conformance = checks()",
    }
    for name, text in lost.items():
        kit.write(name, HEAD + text)
    kit.write("test_inside.py", HEAD + "def test_inside():\n    checks()")
    status, out = run(kit, "--continue-on-collection-errors")
    assert status == 1 and "1 failed, 8 passed, 7 errors" in out, out
    assert all(f"{name}:4: {LOST}" in out for name in lost)
    assert "checks() was called inside a test or fixture, where it runs nothing; write" in out


@pytest.mark.integration
@pytest.mark.parametrize("words", ["", "-n 2", "-k plain", "test_a.py::test_plain"])
@pytest.mark.nightly
def test_a_lost_call_fails_however_pytest_is_run(kit, words):
    kit.write("test_a.py", HEAD + "conformance = checks()")
    status, out = run(kit, *words.split())
    assert status in (1, 2) and LOST in out, out


@pytest.mark.integration
@pytest.mark.nightly
def test_a_collected_call_raises_no_alarm(kit):
    kit.write("shared.py", f"{HEAD}suite = {CALL}")
    kit.write(
        "test_a.py",
        f"{HEAD}from conformance.reference.digest import digest\nimport shared\ntest_it = {CALL}\n"
        f"class TestOuter:\n    test_it = {CALL}\n    class TestInner:\n        test_it = staticmethod({CALL})\n",
    )
    kit.write("test_b.py", "from shared import suite as test_shared\ndef test_late():\n    import test_a")
    kit.write("test_c.py", f"{HEAD}test_it = {CALL}\npytest.skip('not here', allow_module_level=True)")
    kit.write("test_d.py", "import os, shared\ndef test_flag():\n    assert os.path.exists('flag')")
    status, out = run(kit)
    assert status == 1 and "1 failed, 6 passed, 1 skipped" in out and LOST not in out, out
    kit.write("flag", "")
    for words in (
        "--lf",
        "-k plain --ignore test_c.py",
        "test_a.py::test_plain",
        "test_b.py::test_late",
        "test_a.py --deselect test_a.py::TestOuter --deselect test_a.py::test_it",
        "-n 2 -k plain",
    ):
        status, out = run(kit, *words.split())
        assert status == 0, (words, out)
