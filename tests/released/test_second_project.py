"""A user's project, as commit 8eaa9c9 wrote it, still works. Never write `second_project/` again with a later kit.

Its only edit is that the paths in its reports were made relative.
"""

import json
import shutil
from pathlib import Path

import pytest

from conformance.runner.run import run, snapshot
from conformance.runner.settings import Settings

# For each suite: the subject's file, and an edit that mends its known fault.
SUBJECTS = {
    "documents": ("splitter.py", "text)[:-1]", "text)"),
    "vectors": ("vectors.py", 'record | {"text": old["text"]}', "record"),
    "memory": ("memory.py", "dict([*self.scopes[scope].items()][-1:])", "{}"),
}


@pytest.fixture(autouse=True)
def project(kit, monkeypatch):
    shutil.copytree(Path(__file__).parent / "second_project", kit.path, dirs_exist_ok=True)
    monkeypatch.chdir(kit.path)


def edit(name, old, new):
    text = Path(name).read_text("utf-8")
    assert text.count(old) == 1
    Path(name).write_text(text.replace(old, new), "utf-8")


def stored(name):
    return json.loads(Path(name).read_text("utf-8"))


@pytest.mark.parametrize("suite", SUBJECTS)
def test_the_case_fails_until_it_is_fixed(kit, suite):
    words = "replay", f"case-{suite}.json", "--subject", f"py:{SUBJECTS[suite][0]}"
    ran = kit(*words)
    assert ran.status == 1 and stored(f"case-{suite}.json")["check"] in ran.having("FAIL"), ran.out + ran.err
    edit(*SUBJECTS[suite])
    assert kit(*words).status == 0


@pytest.mark.parametrize("suite", SUBJECTS)
def test_the_baseline_excuses_each_of_its_faults(suite):
    entries = {(entry["check"], entry["kind"]) for entry in stored(f"known-{suite}.json")["known"]}
    options = {"baseline": f"known-{suite}.json", "k": " or ".join(sorted({check for check, _ in entries}))}
    report = run(Settings(subject=f"py:{SUBJECTS[suite][0]}", profile="quick", seed=1, jobs=1, **options))
    assert not any(check.stale for check in report.checks)
    assert {(check.id, each.kind) for check in report.checks for each in check.findings if each.reason} >= entries


@pytest.mark.parametrize("suite", SUBJECTS)
def test_the_snapshots_are_compared(suite):
    settings = Settings(subject=f"py:{SUBJECTS[suite][0]}", jobs=1)
    [check] = snapshot(settings).checks
    [folder] = Path("snapshots").glob(f"*/{suite}-????????")
    assert (check.verdict, check.examples) == ("PASS", len(list(folder.glob("*.json")))), check.message
    edit(*SUBJECTS[suite])
    [check] = snapshot(settings).checks
    assert check.verdict == "FAIL" and check.findings


@pytest.mark.parametrize(
    ("subject", "change"),
    [
        ("chunker.py:split", ("    starts =", "    size -= 'Step 9' in text\n    starts =")),
        ("splitter.py", ("> size:", "> size - 99 * ('Step 9' in text):")),
    ],
)
def test_the_snapshot_of_a_corpus_is_compared(subject, change):
    settings = Settings(subject=f"py:{subject}", corpus="docs", jobs=1)
    [check] = snapshot(settings).checks
    assert check.verdict == "PASS", check.message
    edit(subject.partition(":")[0], *change)
    [check] = snapshot(settings).checks
    assert [finding.kind for finding in check.findings] == ["corpus"]


def test_every_file_is_verified_and_each_report_is_rendered(kit):
    assert kit("verify", *Path().glob("known-*.json"), *Path().glob("case-*.json")).status == 0
    for name in (f"report-{suite}.json" for suite in SUBJECTS):
        ran = kit("report", name, "--html", f"{name}.html")
        verdicts = {check["id"]: check["verdict"] for check in stored(name)["checks"]}
        assert (ran.status, {check["id"]: check["verdict"] for check in ran.report["checks"]}) == (1, verdicts)
        assert all(check in Path(f"{name}.html").read_text("utf-8") for check in ran.having("FAIL"))
