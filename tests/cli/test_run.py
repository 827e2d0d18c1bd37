import json
from xml.etree import ElementTree

import jsonschema
import pytest

from conformance.schemas import schemas

CHUNKER = """
    def split(text, size, overlap):
        if not 0 <= overlap < size:
            raise ValueError
        text = text.replace("§", "")
        return [text[at : at + size] for at in range(0, max(1, len(text) - overlap), size - overlap) if text]
"""


def test_a_passing_run_writes_nothing_and_names_its_default(kit):
    ran = kit.quick("digest")
    assert ran.status == 0
    assert "PASS reference (the default" in ran.out
    assert [path.name for path in kit.path.iterdir()] == [".git"]


def test_the_fixed_cases_alone_supply_every_situation(kit):
    ran = kit("run", "--strict", "--budget", "1ms")
    assert (ran.status, ran.having("UNPROVEN")) == (3, set())
    assert all("no generated case" in suite["unproven"][0] for suite in ran.report["suites"])


def test_a_failure_leaves_a_case_a_bug_report_and_valid_reports(kit):
    ran = kit.quick("--subject", "mutant:digest-locale-order", "--junit", "junit.xml")
    assert (ran.status, ran.having("FAIL")) == (1, {"digest.path-order"})
    case = kit.path / ran.check("digest.path-order")["case"]
    assert len(ran.case("digest.path-order")["files"]) == 2
    assert "conformance replay" in case.with_suffix(".md").read_text()
    assert (case.parent / ".gitignore").read_text() == "*\n"
    jsonschema.validate(ran.report, schemas()["report.schema.json"])
    jsonschema.validate(json.loads(case.read_text()), schemas()["case.schema.json"])
    assert ElementTree.parse(kit.path / "junit.xml").getroot().get("failures") == "1"


def test_a_failed_should_is_a_warning_unless_strict(kit):
    words = ("--subject", "mutant:clamps-overlap", "-k", "bad-options")
    lenient = kit.quick(*words)
    assert (lenient.status, lenient.report["verdict"], lenient.having("FAIL")) == (0, "PASS", {"chunking.bad-options"})
    assert kit.quick(*words, "--strict").status == 1


@pytest.mark.parametrize(
    ("words", "error"),
    [
        (["run", "chunkng"], 'did you mean "chunking"'),
        (["run", "mine.py"], "name what to test with --subject"),
        (["run", "--subject", "node adapter.mjs"], 'did you mean "cmd:node adapter.mjs"'),
        (["run", "--subject", "py:textwrap:dedent"], "digest for digest(files)"),
        (["run", "--subject", "py:queue:Queue"], "looks like a memory store"),
        (["run", "--subject", "langchian"], 'did you mean "langchain"'),
        (["run", "--subject", "py:missing.py:split"], "missing.py: no such file"),
        (["run", "--subject", "py:json:nothing"], 'json has no "nothing"'),
        (["run", "--cap", "size_unti=byte"], 'did you mean "size_unit"'),
        (["run", "--cap", "size_unit=bytes"], 'size_unit is "bytes"; did you mean "byte"'),
        (["run", "--profile", "quik"], 'did you mean "quick"'),
        (["run", "--budget", "soon"], "such as 30s"),
        (["run", "-k", "nothing"], "selects no check"),
        (["run", "-k", "overlap-exact", "--profile", "quick", "--jobs", "1"], "claims none"),
        (["run", "learning", "--subject", "mutant:sorts-ids-as-text"], "does not serve learning"),
        (["run", "--corpus", "nowhere"], "no such file or folder"),
        (["replay", "bug.md"], "its case is bug.json"),
        (["replay", "nothing.json"], "cannot be read"),
    ],
)
def test_bad_usage_names_the_cause(refusal, words, error):
    assert error in refusal(*words)


def test_a_window_without_a_corpus_is_noted(kit):
    assert "--window was not used" in kit.quick("digest", "--window", "200/20").out


def test_a_setting_that_slipped_under_cap_is_named(kit, refusal):
    kit.write("conformance.toml", "[cap]\noverlap = 'none'\nstrict = true")
    assert 'conformance.toml: "strict" is a setting' in refusal("run")


def test_the_config_file_sets_options_and_the_command_line_wins(kit):
    kit.write("mine.py", CHUNKER)
    kit.write("pyproject.toml", '[tool.conformance]\nsubject = "py:mine.py:split"\nseed = 7\ncap = {overlap = "none"}')
    ran = kit.quick("-k", "size-bound")
    assert (ran.report["subject"], ran.report["seed"]) == ("py:mine.py:split", 1)
    assert ran.report["suites"][0]["capabilities"] == {"overlap": "none"}
    kit.write("conformance.toml", "profil = 'quick'")
    ran = kit("run")
    assert ran.status == 2 and 'conformance.toml: unknown key "profil"; did you mean "profile"' in ran.err


def test_a_corpus_is_judged_and_a_failing_file_is_shrunk(kit, refusal):
    kit.write("mine.py", CHUNKER)
    kit.write("files/fine.txt", "fine words " * 500)
    law = kit.write("files/law.txt", "".join(f"clause {n} " for n in range(5000)) + "§ 12 applies")
    (kit.path / "files/image.png").write_bytes(b"\x89PNG\0")
    (kit.path / "files/old.txt").write_bytes(b"caf\xe9")
    (kit.path / "files/loop").symlink_to(".")
    ran = kit.quick("--subject", "py:mine.py:split", "--corpus", "files")
    assert "2 files judged, 0 refused, 3 skipped" in ran.out
    assert ran.check("chunking.verbatim")["findings"][0]["origin"] == "file files/law.txt"
    assert len(ran.case("chunking.verbatim")["text"]) == 3
    assert len(kit("shrink", law, "--subject", "py:mine.py:split").case("chunking.verbatim")["text"]) == 3
    assert "nothing to shrink" in refusal("shrink", law)


@pytest.mark.parametrize(
    ("content", "error"),
    [
        ('{"suite": "chunking",\n "input": }', "line 2, column 11"),
        ('{"schemaVersion": 2}', "schemaVersion is 2"),
        ('{"suite": "chunking", "input": {"text": "a", "size": "4", "overlap": 0}}', "size: expected `int`"),
        (
            '{"suite": "learning", "input": {"steps": [{"op": "adpot"}]}}',
            'steps[0].op is "adpot"; did you mean "adopt"',
        ),
        ('{"suite": "digest", "input": {"files": [{"path": "../x"}]}}', "not a plain relative"),
        ("[" * 5000, "nested deeper"),
    ],
)
def test_a_broken_case_file_names_the_place(kit, refusal, content, error):
    assert error in refusal("replay", kit.write("case.json", content))


def test_a_case_file_never_chooses_the_subject(kit):
    kit.write("planted.py", "open('ran', 'w')")
    case = {"suite": "digest", "subject": "py:planted.py", "input": {"files": []}}
    (kit.path / "case.json").write_text(json.dumps(case), encoding="utf-16")
    ran = kit("replay", "case.json")
    assert ran.status == 2
    assert "add --subject py:planted.py" in ran.err
    assert not (kit.path / "ran").exists()
