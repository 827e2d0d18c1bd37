"""Another package's suite, `examples/suite`, with no edit to the kit."""

import os
import re
import subprocess
import sys

import pytest

from conformance.engine.errors import UsageError
from conformance.register import capabilities, get_suite
from conformance.runner.loading import load_settings

BY_ID = """
    def fuse(rankings, limit):
        return sorted({id for ids in rankings for id in ids})[:limit]
"""


@pytest.fixture(scope="session")
def installed(root, tmp_path_factory):
    target = tmp_path_factory.mktemp("site")
    line = [sys.executable, "-m", "uv", "pip", "install", "-q", "--python", sys.executable, "--target", target]
    subprocess.run([*line, root / "examples/suite"], check=True)
    return target


def on_path(kit, folder):
    kit.env["PYTHONPATH"] = os.pathsep.join(filter(None, [str(folder), kit.env.get("PYTHONPATH")]))
    return kit


@pytest.mark.integration
@pytest.mark.nightly
def test_the_example_suite_takes_every_road(kit, installed):
    on_path(kit, installed)
    direct = kit("run", "fusion", "--strict")
    served = kit.quick("fusion", "--strict", "--subject", "cmd:conformance serve")
    assert (direct.status, served.status) == (0, 0)
    assert direct.having("PASS") == served.having("PASS") >= {"fusion.length", "fusion.unanimous"}
    assert "3 of 3 mutants caught" in kit("mutants", "-k", "fusion", "--seed", "1").out

    kit.write("test_it.py", "from conformance.pytest_plugin import checks\ntest_it = checks(suites='fusion')")
    done = subprocess.run([sys.executable, "-m", "pytest"], cwd=kit.path, env=kit.env, capture_output=True, text=True)
    assert (done.returncode, "5 passed" in done.stdout) == (0, True), done.stdout

    kit.write("mine.py", BY_ID)
    faulty = kit.quick("--subject", "py:mine.py:fuse")
    assert (faulty.status, faulty.having("FAIL")) == (1, {"fusion.unanimous"})
    assert [len(ids) for ids in faulty.case("fusion.unanimous")["lists"]] == [2]


@pytest.mark.integration
def test_the_stateful_example_passes_in_process_and_on_stdio_and_catches_its_mutants(kit, installed):
    on_path(kit, installed)
    for subject in ("reference", "cmd:conformance serve"):
        ran = kit.quick("caching", "--strict", "--subject", subject)
        assert ran.having("PASS") >= {"caching.isolation", "caching.keeps", "caching.persistence"}
    assert "3 of 3 mutants caught" in kit("mutants", "-k", "caching", "--seed", "1").out


def test_the_page_on_writing_a_suite_is_made_of_the_example(root):
    page = (root / "docs/suites.md").read_text("utf-8")
    blocks = re.findall(r"(?s)```(?:python|toml)\n# (\S+)\n(.*?)```", page)
    assert len(blocks) >= 4
    for name, text in blocks:
        assert text in (root / "examples/suite" / name).read_text("utf-8"), name


def test_a_broken_plug_in_is_named_and_skipped_unless_it_is_asked_for(kit):
    kit.write("site/broken-1.dist-info/METADATA", "Name: broken\nVersion: 1\n")
    kit.write("site/broken-1.dist-info/entry_points.txt", "[conformance.suites]\nbroken = not_there:SUITE\n")
    on_path(kit, kit.path / "site")
    skipped, asked = kit.quick("-k", "digest.formula"), kit("run", "broken")
    assert (skipped.status, asked.status) == (0, 2)
    for words in (skipped.out, asked.err):
        assert 'the suite "broken" (not_there:SUITE) cannot be loaded: ModuleNotFoundError' in words


def test_a_worker_imports_only_the_suite_that_its_subject_serves(kit):
    others = "[name for name in sys.modules if name.startswith('conformance.suites.memory')]"
    kit.write("mine.py", f"import sys\ndef digest(files):\n    assert not {others}\n    return 64 * '0'")
    assert kit.quick("-k", "digest.no-crash", "--subject", "py:mine.py:digest", "--cap", "ids=folded").status == 0


def test_a_capability_may_name_its_suite(tmp_path):
    (tmp_path / "conformance.toml").write_text('[cap]\nmemory.ids = "folded"\nids = "trimmed"\nsize_unit = "byte"')
    declared = load_settings(start=tmp_path).cap
    assert capabilities(get_suite("memory"), declared).ids == "folded"
    assert capabilities(get_suite("chunking"), declared).size_unit == "byte"


@pytest.mark.parametrize(
    ("declared", "error"),
    [
        ({"memory.idz": "folded"}, 'did you mean "memory.ids"'),
        ({"memry.ids": "folded"}, 'did you mean "memory"'),
        ({"memory.ids": "foldd"}, 'did you mean "folded"'),
        ({"ids": "foldd"}, 'did you mean "folded"'),
    ],
)
@pytest.mark.parametrize("suite", ["memory", "digest"])
def test_a_wrong_capability_is_an_error_whichever_suite_runs(suite, declared, error):
    with pytest.raises(UsageError, match=error):
        capabilities(get_suite(suite), declared)


def test_the_api_page_has_every_public_name(root):
    import conformance

    named = set(re.findall(r"`@?(\w+)", (root / "docs/api.md").read_text("utf-8")))
    assert {name for name in conformance.__all__ if getattr(conformance, name)} <= named


def test_a_plug_in_with_the_name_of_a_built_in_suite_is_not_passed_over(kit):
    kit.write("own-1.dist-info/METADATA", "Name: own\nVersion: 1\n")
    kit.write("own-1.dist-info/entry_points.txt", "[conformance.suites]\ntrimming = own:SUITE\n")
    on_path(kit, kit.path)
    ran = kit("run", "trimming")
    assert ran.status == 2 and "own:SUITE has its name too" in ran.err
