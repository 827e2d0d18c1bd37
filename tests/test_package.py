import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tomllib
from configparser import ConfigParser

import pytest
import yaml

from conformance.engine import codec
from conformance.mutants import all_mutants
from conformance.register import all_suites
from conformance.schemas import schemas

CHECKS = [check for suite in all_suites() for check in suite.checks]
SDIST = {
    *("baselines", "benchmarks", "conformance", "docs", "examples", "fixtures", "snapshots", "tests", "tools"),
    *(".gitignore", "LICENSE", "PKG-INFO", "README.md", "pyproject.toml", "tox.ini"),
}


def call(*line, cwd=None):
    done = subprocess.run(line, cwd=cwd, capture_output=True, encoding="utf-8", errors="replace")
    assert done.returncode == 0, done.stdout + done.stderr


def uv(*words):
    call(sys.executable, "-m", "uv", "--no-python-downloads", *words)


@pytest.fixture(scope="module")
def sources(root, program, tmp_path_factory):
    """The wheel is built from the sdist. So is the repository, since the checkout may be none, or a shallow one."""
    folder = tmp_path_factory.mktemp("dist")
    uv("build", "--python", sys.executable, "--out-dir", folder, root)
    [wheel], [sdist] = folder.glob("*.whl"), folder.glob("*.tar.gz")
    with tarfile.open(sdist) as archive:
        archive.extractall(folder, filter="data")
    tree = folder / sdist.name.removesuffix(".tar.gz")
    assert {path.name for path in tree.iterdir()} == SDIST
    git = [program("git"), "-c", "user.name=Test", "-c", "user.email=test@kit.invalid", "-c", "commit.gpgsign=false"]
    for words in (["init"], ["add", "."], ["commit", "-m", "All"]):
        call(*git, *words, cwd=tree)
    return {"wheel": wheel, "sdist": sdist, "git": f"git+{tree.as_uri()}"}


@pytest.mark.integration
@pytest.mark.parametrize(
    ("source", "version"),
    [
        ("wheel", "3.11"),
        *(pytest.param(*each, marks=pytest.mark.nightly) for each in (("sdist", "3.12"), ("git", "3.13"))),
    ],
)
def test_it_runs_in_an_empty_environment_from_another_folder(root, sources, need, tmp_path, source, version):
    python = shutil.which(f"python{version}")
    runs = python and subprocess.run([python, "-V"], capture_output=True).returncode == 0  # a shim may not
    need(runs, f"python{version} on the PATH")
    uv("venv", "--python", python, tmp_path / "env")
    # The oldest Python also gets the oldest release of each dependency that we declare to work.
    declared = tomllib.loads((root / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    oldest = ["--resolution", "lowest-direct", *declared] if version == "3.11" else []
    uv("pip", "install", "--python", tmp_path / "env", sources[source], *oldest)
    kit = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin") / "conformance"
    call(kit, "run", "--strict", "--profile", "quick", "--json", "r.json", "--html", "r.html", cwd=tmp_path)
    checks = json.loads((tmp_path / "r.json").read_text(encoding="utf-8"))["checks"]
    assert {check["verdict"] for check in checks if check["id"].endswith(".snapshot")} == {"PASS"}
    call(kit, "acceptance", cwd=tmp_path)
    call(kit, "init", "--lang", "go", "starter", cwd=tmp_path)


def test_both_kinds_of_ci_run_every_tox_environment(root):
    if not (root / ".ci").is_dir():
        pytest.skip("the sdist has no CI files")
    tox = ConfigParser(interpolation=None)
    tox.read(root / "tox.ini", encoding="utf-8")
    defined = sorted(name.removeprefix("testenv:") for name in tox if name.startswith("testenv:"))
    covered = []
    for script, workflow in (("run", "ci"), ("full", "nightly")):
        named = re.findall(r"(?m)^\S*tox .*-e (\S+)(?!\S| -- -k nightly)", (root / ".ci" / script).read_text("utf-8"))
        job = yaml.safe_load((root / f".github/workflows/{workflow}.yml").read_text("utf-8"))["jobs"]["tox"]
        assert sorted(",".join(named).split(",")) == sorted(job["strategy"]["matrix"]["env"])
        assert job["with"]["env"] == "${{ matrix.env }}"
        covered += job["strategy"]["matrix"]["env"]
    assert sorted(covered) == defined


def test_the_schemas_are_current(root):
    stored = {path.name: json.loads(path.read_bytes()) for path in (root / "conformance/schemas").glob("*.json")}
    assert stored == codec.encode(schemas()), "run: python -m conformance.schemas"


def test_every_check_has_a_mutant_and_every_mutant_a_check():
    assert {mutant.check for mutant in all_mutants().values()} == {check.id for check in CHECKS}
