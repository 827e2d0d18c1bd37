import json
import re
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from conformance.engine import codec
from conformance.mutants import all_mutants
from conformance.schemas import schemas
from conformance.suites import all_suites

CHECKS = [check for suite in all_suites() for check in suite.checks]


@pytest.mark.integration
def test_the_wheel_runs_in_an_empty_environment_from_another_folder(root, tmp_path):
    subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path, root], check=True, capture_output=True)
    venv.create(tmp_path / "env", with_pip=True)
    scripts = tmp_path / "env" / Path(sys.executable).parent.name
    subprocess.run([scripts / "pip", "install", "-q", "--no-compile", *tmp_path.glob("*.whl")], check=True)
    line = [scripts / "conformance", "run", "--strict", "--profile", "quick", "--json", "r.json"]
    subprocess.run(line, cwd=tmp_path, check=True)
    checks = json.loads((tmp_path / "r.json").read_text(encoding="utf-8"))["checks"]
    assert {check["verdict"] for check in checks if check["id"].endswith(".snapshot")} == {"PASS"}


def test_the_schemas_are_current(root):
    stored = {path.name: json.loads(path.read_bytes()) for path in (root / "conformance/schemas").glob("*.json")}
    assert stored == codec.encode(schemas()), "run: python -m conformance.schemas"


def test_every_check_has_a_mutant_and_every_mutant_a_check():
    assert {mutant.check for mutant in all_mutants().values()} == {check.id for check in CHECKS}


@pytest.mark.parametrize("suite", all_suites(), ids=lambda suite: suite.name)
def test_the_docs_table_of_checks_is_current(root, request, suite):
    table = re.compile(rf"(?m)(^\| `{suite.name}\.[\w-]+` \| (must|should) .*\n)+")
    [page] = [page for page in root.glob("docs/*.md") if table.search(page.read_text(encoding="utf-8"))]
    text = page.read_text(encoding="utf-8")
    wanted = table.sub("".join(f"| `{check.id}` | {check.level} | {check.rule} |\n" for check in suite.checks), text)
    if request.config.getoption("--snapshot-update"):
        page.write_text(text := wanted, encoding="utf-8")
    assert text == wanted, "run: pytest --snapshot-update -k table_of_checks"
