"""What a file may not do: write outside its scratch folder, or choose a program."""

import contextlib
import json
import shutil
from types import SimpleNamespace

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from conformance.engine.errors import UsageError
from conformance.engine.files import read_json
from conformance.reports.snapshots import Snapshots
from conformance.runner.baseline import read_baseline
from conformance.runner.replay import read_case, shrink
from conformance.runner.settings import Settings
from conformance.suites.retrieval.case import Link, Write
from conformance.suites.retrieval.workspace import Workspace
from conformance.tiers.dsh.acceptance import manifest
from conformance.tiers.dsh.acceptance.transcripts import Transcripts
from conformance.tiers.verify import verify

OUTSIDE = ["../a.rs", "/a.rs", "src/../../a.rs", "a\0.rs"]
PATHS = st.sampled_from(["a", "b", "a/b", "b/a", "a/notes.txt", ".git/HEAD", ".git/refs"])
WRITES = st.builds(Write, PATHS, st.uuids().map(str), link=st.sampled_from([None, "file", "folder", "hard"]))


def saved(folder, data, name="file.json"):
    (path := folder / name).write_text(json.dumps(data))
    return path


@pytest.mark.parametrize("path", OUTSIDE)
def test_no_path_of_a_case_leads_outside(tmp_path, path):
    steps = [
        {"op": "write", "path": path, "content": ""},
        {"op": "link", "path": path, "target": "a"},
        {"op": "link", "path": "a", "target": path},
    ]
    for suite, case in [("digest", {"files": [{"path": path}]}), *(("retrieval", {"steps": [s]}) for s in steps)]:
        with pytest.raises(UsageError, match="not a plain relative"):
            read_case(saved(tmp_path, {"suite": suite, "input": case}))


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("retrieval-basic", "fixture_id"),
        ("retrieval-basic", "tasks.0.name"),
        ("retrieval-basic", "corpus.source_files.0.path"),
        ("retrieval-basic", "corpus.non_text_files.0.path"),
        ("generation", "tasks.0.target_path"),
        ("generation", "tasks.0.hidden_test_path"),
        ("generation", "tasks.0.source_files.0.path"),
        ("generation", "corpus.non_text_files.0.path"),
        ("learning-manifest", "cases.0.id"),
        ("learning-manifest", "cases.0.result"),
    ],
)
def test_no_path_or_name_of_a_fixture_leads_outside(root, tmp_path, name, place):
    *keys, last = (int(key) if key.isdigit() else key for key in place.split("."))
    for path in OUTSIDE:
        part = data = read_json(root / f"fixtures/{name}.json")
        for key in keys:
            part = part[key]
        part[last] = path
        with pytest.raises(UsageError, match=f"{last}|not a plain relative|not a module"):
            verify([saved(tmp_path, data)])


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.lists(WRITES | st.builds(Link, PATHS, PATHS), max_size=6))
@example([Write("a", "kept", link="folder"), Write("a/notes.txt", "through")])
@example([Write("a", "kept", link="hard"), Write("a", "through")])
@example([Write("a", "kept", link="file"), Link("b", "a"), Write("b", "through")])
def test_nothing_is_written_through_a_link_that_the_case_made(tmp_path_factory, steps):
    workspace = Workspace(scratch := tmp_path_factory.mktemp("scratch"), 0)
    outside = {}
    for step in steps:
        workspace.put(step)
        now = {path: path.read_bytes() for path in workspace.outside.rglob("*") if path.is_file()}
        assert outside.items() <= now.items()
        assert len(now) - len(outside) <= bool(getattr(step, "link", None))
        outside = now
    assert set(scratch.iterdir()) == {workspace.root, workspace.outside}


@pytest.mark.parametrize("name", ["../a", "/a", "b/a", "é" * 200])
def test_a_cases_name_cannot_move_its_snapshot(tmp_path, name):
    with pytest.raises(UsageError, match="cannot name a snapshot"):
        Snapshots(tmp_path / "own").update({name: {}})
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("result", ["conftest.py", "fixtures/learning-scenarios.json", "away/new.json"])
def test_a_manifest_cannot_have_a_transcript_written_over_another_file(root, tmp_path, result):
    folder = shutil.copytree(root / "fixtures", tmp_path / "project/fixtures")
    with contextlib.suppress(OSError):
        (folder.parent / "away").symlink_to(tmp_path)
    plan = manifest.load(folder)
    asker = SimpleNamespace(session=SimpleNamespace(settings=Settings(fixtures=str(folder))))
    with pytest.raises(UsageError, match=r"must be a \.json file within|is not replaced"):
        Transcripts(plan, asker)._keep(replace(plan.manifest.cases[0], result=result))


@pytest.mark.parametrize(
    "step",
    [
        {"op": "write", "path": ".git/config", "content": ""},
        {"op": "write", "path": "sub/.GIT/modules/m/config", "content": ""},
        {"op": "write", "path": ".git", "content": "gitdir: other"},
        {"op": "link", "path": ".git", "target": "other"},
    ],
)
def test_a_case_cannot_configure_git(tmp_path, step):
    with pytest.raises(UsageError, match="would configure git"):
        read_case(saved(tmp_path, {"suite": "retrieval", "input": {"steps": [step]}}))


def test_no_file_chooses_the_subject(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "planted.py").write_text("open('ran', 'w')")
    planted, given = {"subject": "py:planted.py"}, {"input": {"files": []}}
    case = saved(tmp_path, {"suite": "digest"} | given | planted, "case.json")
    report = saved(tmp_path, {"schemaVersion": 1, "verdict": "UNPROVEN", "checks": []} | planted)
    assert [check.verdict for check in verify([case, report]).checks] == ["PASS", "UNPROVEN"]
    with pytest.raises(UsageError, match="a case never chooses what is run"):
        shrink(case, Settings())
    entry = {"check": "digest.formula", "kind": "k", "reason": "r"} | given
    for baseline in ({"known": [entry]} | planted, {"known": [entry | planted]}):
        with pytest.raises(UsageError, match='unknown key "subject"'):
            read_baseline(saved(tmp_path, {"schemaVersion": 1} | baseline))
    assert not (tmp_path / "ran").exists()
