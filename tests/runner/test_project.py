"""Several subjects in one config."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from conformance.engine.errors import UsageError
from conformance.runner.loading import load_project, load_settings

CONFIG = """
    profile = "quick"
    jobs = 1
    seed = 1
    k = "no-loss or snapshot or digest.no-crash"
    corpus = "texts"

    [subjects.prose]
    subject = "py:prose.py:split"

    [subjects.code]
    subject = "py:code_.py:split"
    strict = true

    [subjects.files]
    subject = "reference"
    suites = ["digest"]
"""
DROPS = "return [chunk for chunk in chunks if '\\0' not in chunk]"


@pytest.fixture
def project(kit, monkeypatch):
    monkeypatch.chdir(kit.path)
    kit.write("conformance.toml", CONFIG)
    kit.write("texts/a.txt", "one two three")
    kit.chunker(name="prose.py")
    kit.chunker(name="code_.py")
    return kit


def units(ran):
    return [(suite["subject"], suite["name"]) for suite in ran.report["suites"]]


def test_a_table_is_over_the_top_level_and_the_command_line_over_both(project):
    project.write(
        "ci/a.toml", 'seed = 3\ncap.overlap = "none"\n[subjects.a]\nsubject = "x"\ncap.size = "soft"\nseed = 4'
    )
    one = load_settings({"config": "ci/a.toml", "cap": ["size=hard"]})
    assert (one.name, one.seed, one.cap) == ("a", 4, {"overlap": "none", "size": "hard"})
    assert Path(one.cwd) == project.path / "ci"
    assert load_settings({"config": "ci/a.toml", "seed": "5"}).seed == 5


def test_a_subject_is_chosen_by_its_name_or_its_spec_and_any_other_gets_the_top_level(project):
    assert load_settings({"subject": "code"}) == load_settings({"subject": "py:code_.py:split"})
    other = load_settings({"subject": "py:other.py"})
    assert (other.name, other.strict, other.profile, other.cwd) == (None, False, "quick", None)
    with pytest.raises(UsageError, match="has prose, code, files; name one with --subject"):
        load_settings()


def test_a_top_level_subject_is_not_dropped_when_a_table_is_added(project):
    project.write("conformance.toml", 'subject = "a"\ncap.size = "soft"\n[subjects.b]\nsubject = "c"')
    assert [(each.subject, each.cap) for each in load_project().subjects] == [("a", {"size": "soft"}), ("c", {})]
    project.write("conformance.toml", 'subject = "a"\n[subjects.b]\nseed = 1\n[subjects.c]\nseed = 2')
    assert [(each.name, each.subject) for each in load_project().subjects] == [("b", "a"), ("c", "a")]


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("[subjects]", r"\[subjects\] is empty"),
        ('[subjects]\nsubject = "a"', "subjects.subject is no table"),
        ("[subjects.a]\nseed = 1", r'\[subjects.a\]: "subject" is missing'),
        ('[subjects.a]\nsubject = "a"\nsuite = ["digest"]', r"\[subjects.a\].*suites"),
        ('[subjects.a]\nsubject = "a"\nhtml = "a.html"', "is for the whole run"),
        ('[subjects.a]\nsubject = "a"\nbudget = "soon"', r"\[subjects.a\]: budget"),
        ('[subjects."../a"]\nsubject = "a"', "must be up to 60 letters"),
        ('[subject.a]\nsubject = "a"', "subject"),
        ('[subjects.reference]\nsubject = "a"', "the kit's own subject"),
        ('name = "a"', "name"),
    ],
)
def test_a_mistake_in_a_table_is_named(project, text, error):
    project.write("conformance.toml", text)
    with pytest.raises(UsageError, match=error):
        load_project()


def test_snapshots_are_beside_the_config_from_any_folder_unless_they_were_locked_only_there(project, monkeypatch):
    def folder():
        return Path(load_settings({"subject": "prose"}).snapshots).resolve()

    monkeypatch.chdir(project.path / "texts")
    assert folder() == project.path / "snapshots"
    Path("snapshots").mkdir()
    assert folder() == project.path / "texts/snapshots"
    (project.path / "snapshots").mkdir()
    assert folder() == project.path / "snapshots"


def test_a_config_that_is_named_must_be_there(project):
    with pytest.raises(UsageError, match=r"nope\.toml"):
        load_project({"config": "nope.toml"})


def test_one_report_names_whose_each_failure_is_and_a_subject_that_cannot_load_stops_no_other(project):
    project.chunker(ending=DROPS, name="code_.py")
    project.write("prose.py", "import no_such_module")
    ran = project("run", "--junit", "r.xml", "--html", "r.html", "--markdown", "r.md")
    assert (ran.status, ran.report["verdict"]) == (2, "FAIL")
    assert units(ran) == [("code", "chunking"), ("files", "digest")]
    assert ran.out.startswith("FAIL chunking.no-loss (code)") and re.search(r"error: prose: .*no_such_module", ran.err)
    cases = ElementTree.parse(project.path / "r.xml").iter("testcase")
    bad = {(case.get("classname"), each.tag) for case in cases for each in case if each.tag != "skipped"}
    assert bad == {("prose", "error"), ("code.chunking", "failure")}
    assert all("no_such_module" in (project.path / name).read_text() for name in ("r.html", "r.md"))
    assert "--subject code" in ran.check("chunking.no-loss")["findings"][0]["replay"]
    assert project("replay").status == 1
    project.chunker(name="code_.py")
    assert project("replay").status == 0


@pytest.mark.integration
def test_a_suite_narrows_the_run_and_shards_merge_to_the_whole(project):
    assert units(project("run", "digest")) == [("files", "digest")]
    assert "none of the config's subjects" in project("run", "memory").err
    assert "the config's subjects are prose, code, files" in project("run", "--subject", "prse").err
    for index in (1, 2):
        assert project("run", "--shard", f"{index}/2", "--json", f"{index}.json", report=False).status == 0
    assert len(json.loads((project.path / "2.json").read_text())["suites"]) == 1
    merged, half = project("report", "1.json", "2.json"), project("report", "2.json")
    assert (merged.status, len(units(merged)), half.status) == (0, 3, 3)
    assert "shard 1/2 is missing" in half.out
    assert project("report", "2.json", "2.json").status == 3
    assert project("verify", "1.json", report=False).status == 0


@pytest.mark.integration
def test_snapshots_follow_the_name_when_the_file_moves(project):
    assert project("snapshot", "--update", "--subject", "prose").status == 0
    assert project("run", "--subject", "code").status == 0  # another's snapshots are not left out
    project.write("conformance.toml", CONFIG.replace("prose.py", "moved.py"))
    project.chunker(name="moved.py", ending="return chunks[::-1]")
    ran = project("snapshot", "--subject", "prose")
    assert [each.name for each in (project.path / "snapshots").iterdir()] == ["prose"]
    assert ran.status == 1 and ran.check("chunking.snapshot")["findings"]


@pytest.mark.integration
def test_subjects_share_a_baseline_and_no_entry_excuses_another_subject(project):
    project.write("conformance.toml", f'baseline = "known.json"\n{CONFIG}')
    project.chunker(ending=DROPS, name="prose.py")
    assert project("run", "--update-baseline").status == 0
    project.chunker(ending=DROPS, name="code_.py")
    ran = project("run", "chunking", "--html", "r.html")
    assert [each["verdict"] for each in ran.report["subjects"]] == ["PASS", "FAIL"]
    assert ran.out.index("FAIL chunking.no-loss (code)") < ran.out.index("KNOWN chunking.no-loss (prose)")
    page = (project.path / "r.html").read_text()
    assert page.index("no-loss (code)") < page.index("no-loss (prose)")
    assert project("run", "--subject", "code", "--update-baseline").status == 0
    known = json.loads((project.path / "known.json").read_text())["known"]
    assert {entry["writtenFor"] for entry in known} == {"prose", "code"}
