"""A user's project, as release 0.1.0 wrote it, still works. Never write `project/` again with a later kit.

Its only edits are the baseline's reasons, and the report's case paths, which were made relative.
"""

import json
import shutil
from pathlib import Path

import pytest

from conformance.reference.learning import create_learning_store, recall_learning

# For each suite: the subject's options and file, and an edit that changes its answers on the fixed cases.
SUBJECTS = {
    "chunking": ([], "chunker.py", "return chunks[:-1] if", "return chunks if"),
    "memory": (["--subject", "py:memory.py"], "memory.py", "self.scopes[scope].pop(key, None)", "pass"),
    "learning": (
        ["--subject", "py:core.py"],
        "core.py",
        "recall_learning(items, prompt, profile_id, workspace_id, session_id)\n",
        "recall_learning([], prompt, profile_id, workspace_id, session_id)\n",
    ),
}


@pytest.fixture(autouse=True)
def project(kit):
    shutil.copytree(Path(__file__).parent / "project", kit.path, dirs_exist_ok=True)


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert text.count(old) == 1
    path.write_text(text.replace(old, new), "utf-8")


def test_the_config_and_baseline_excuse_the_known_fault(kit):
    ran = kit("run")
    assert (ran.status, ran.report["subject"]) == (0, "py:chunker.py:split"), ran.out + ran.err
    assert ran.having("FAIL") == {"chunking.no-loss", "chunking.count-lower-bound"}
    assert all(ran.check(check)["known"] for check in ran.having("FAIL"))
    assert "chunking.snapshot" in ran.having("PASS") and "A short last window is lost." in ran.out


def test_the_case_fails_until_it_is_fixed_and_then_the_baseline_is_stale(kit):
    ran = kit("replay", "case.json")
    assert ran.status == 1 and "chunking.no-loss" in ran.having("FAIL"), ran.out + ran.err
    edit(kit.path / "chunker.py", *SUBJECTS["chunking"][2:])
    assert kit("replay", "case.json").status == 0
    ran = kit("run", "-k", "no-loss")
    assert ran.status == 1 and "STALE" in ran.out, ran.out + ran.err


@pytest.mark.parametrize("suite", SUBJECTS)
def test_the_snapshots_are_compared(kit, suite):
    words, name, old, new = SUBJECTS[suite]
    ran = kit("snapshot", suite, *words)
    assert (ran.status, ran.check(f"{suite}.snapshot")["verdict"]) == (0, "PASS"), ran.out + ran.err
    edit(kit.path / name, old, new)
    ran = kit("snapshot", suite, *words)
    assert (ran.status, ran.check(f"{suite}.snapshot")["verdict"]) == (1, "FAIL"), ran.out + ran.err


def test_the_report_is_verified_and_rendered(kit):
    assert kit("verify", "report.json", "known.json", "case.json").status == 0
    ran = kit("report", "report.json", "--html", "r.html", "--junit", "r.xml", "--markdown", "r.md")
    stored = json.loads((kit.path / "report.json").read_text("utf-8"))
    assert ran.status == 0
    assert {c["id"]: c["verdict"] for c in ran.report["checks"]} == {c["id"]: c["verdict"] for c in stored["checks"]}
    assert all("chunking.no-loss" in (kit.path / name).read_text("utf-8") for name in ("r.html", "r.xml", "r.md"))


def test_the_recording_is_replayed(kit):
    ran = kit("live", "search", "--subject", "reference")
    assert ran.status == 0, ran.out + ran.err
    assert (ran.check("live.search-engine")["verdict"], ran.check("live.search-engine")["provenance"]) == (
        "PASS",
        "scripted",
    )


def test_the_learning_store_is_read_and_added_to(kit):
    def recalled(prompt):
        return {item["id"] for item in recall_learning(create_learning_store(path).list(), prompt, "me")}

    path = kit.path / "learning.json"
    assert (recalled("Install it"), recalled("Install it with yarn")) == ({"pnpm"}, set())
    create_learning_store(path).adopt("uv")
    assert recalled("Install it") == {"pnpm", "uv"}
