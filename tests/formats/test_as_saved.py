"""Each kind of file, as editors, shells and git save it, and as people break it."""

import json
import os
import re

import pytest

from conformance.engine.errors import UsageError
from conformance.engine.files import read_json
from conformance.reference.learning import StoreError
from conformance.reference.listing import Listing
from conformance.runner.loading import load_settings
from conformance.suites.pool.fixture import load_fixtures
from conformance.tiers import acl

FORMS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "blank lines": lambda text: ("\n \n" + text.replace("\n", "\n\n")).encode(),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "cr": lambda text: text.replace("\n", "\r").encode(),
}


def reordered(text):
    start = text.index("{")
    return text[:start] + json.dumps(json.loads(text[start:], object_pairs_hook=lambda pairs: dict(pairs[::-1])))


def test_every_form_reads_alike(each):
    wanted = each.open()
    assert wanted
    for form, save in (FORMS | {"reordered": reordered}).items():
        assert each.open(save(each.text)) == wanted, form


@pytest.mark.parametrize("form", FORMS)
def test_the_acl_reads_alike(tmp_path, form):
    (tmp_path / ".a3s").mkdir()
    (tmp_path / ".a3s/config.acl").write_bytes(FORMS[form]('# mine\nproviders "é" {\n  key = "k" // too\n}\n'))
    assert acl.read_config({"A3S_REAL_EVAL_ROOT": str(tmp_path)}).child("providers", "é").get("key", str) == "k"


@pytest.mark.parametrize("form", ["bom", "crlf", "blank lines"])
def test_an_ignore_file_reads_alike(tmp_path, form):
    (tmp_path / ".ignore").write_bytes(FORMS[form]("a.txt\n*.log\n!kept.log\n"))
    for name in ("a.txt", "b.txt", "b.log", "kept.log"):
        (tmp_path / name).touch()
    assert Listing(tmp_path, lambda _: False).paths() == [".ignore", "b.txt", "kept.log"]


def test_fixtures_are_found_as_windows_and_macos_leave_them(sample, tmp_path):
    file = sample("pool-fixture")
    wanted = file.open()
    file.path.rename(tmp_path / "POOL.JSON")
    (tmp_path / "._POOL.JSON").write_bytes(b"\0\x05\x16\x07")
    assert load_fixtures(tmp_path) == [wanted]


@pytest.mark.parametrize("make", [os.mkdir, getattr(os, "mkfifo", os.mkdir)])
def test_what_is_no_file_is_refused_at_once(each, make):
    each.path.unlink()
    make(each.path)
    if each.name == "snapshot":
        assert "it has no snapshot" in each.open()[0]
        return
    with pytest.raises((UsageError, StoreError), match=f"{each.path.name}: .*give a file"):
        each.open()


@pytest.mark.skipif(not os.path.isdir("/dev/fd"), reason="needs /dev/fd")  # noqa: PTH112
def test_a_shells_pipe_can_be_read_twice(tmp_path):
    reading, writing = os.pipe()
    os.write(writing, b"[1]")
    os.close(writing)
    assert [read_json(tmp_path / f"/dev/fd/{reading}") for _ in range(2)] == [[1], [1]]
    os.close(reading)


@pytest.mark.parametrize(
    ("name", "key", "written", "words"),
    [
        ("report", "seconds", "NaN", "seconds is NaN; give a finite number"),
        ("generation-fixture", "maximum_close_p95_ms", "1e999", "evaluation.maximum_close_p95_ms is Infinity"),
        ("record", "taskAccuracy", "9" * 400, "summary.taskAccuracy has more digits than the limit"),
        ("pool-fixture", "max_concurrency", "9" * 5000, "max_concurrency has more digits than the limit"),
        ("pool-fixture", "sample_limit", "8.0", "sample_limit: expected `int`, got `float`; it is 8.0, so write it"),
        ("pool-fixture", "sample_limit", "true", "sample_limit: expected `int`, got `bool`; it is true"),
        ("pool-fixture", "schema_version", "1.0", "it is 1.0, so write it without a point"),
        ("pool-fixture", "report_schema_version", "2", "report_schema_version is 2; this release reads up to 1"),
        ("baseline", "schemaVersion", "true", "schemaVersion is true; use 1"),
        ("baseline", "schemaVersion", '"1"', "write it without quotes"),
        ("store", "schemaVersion", "true", "schemaVersion is True"),
        ("store", "statement", "NaN", "it holds NaN"),
        ("retrieval-fixture", "strategy", '"RECURSIVE"', 'chunking.strategy is "RECURSIVE"; did you mean "recursive"'),
        ("case", "suite", '"digets"', 'did you mean "digest"'),
    ],
    ids=lambda value: value[:20],
)
def test_a_wrong_value_gets_file_place_and_cause(sample, name, key, written, words):
    file = sample(name)
    with pytest.raises((UsageError, StoreError), match=f"{file.path.name}.*{re.escape(words)}"):
        file.open(re.sub(rf'"{key}": ?("[^"]*"|[\d.]+)', f'"{key}": {written}', file.text, count=1))


@pytest.mark.parametrize(
    ("name", "key", "slip", "words"),
    [
        ("generation-fixture", "minimum_pass_rate", "minimum_pas_rate", 'did you mean "minimum_pass_rate"'),
        ("retrieval-fixture", "overlap_bytes", "overlapBytes", 'chunking: unknown key "overlapBytes"; did you mean'),
        ("retrieval-fixture", "expected_path", "expceted_path", 'is "expceted_path" meant to be it?'),
        ("learning-manifest", "overrideTerms", "overideTerms", 'cases[0].item.trigger: unknown key "overideTerms"'),
        ("script", "tool", "tol", 'entries[0].moves[0]: unknown key "tol"; did you mean "tool"'),
        ("script", "entries", "a - at `$.b", 'unknown key "a - at `$.b"'),
    ],
)
def test_a_misspelt_key_gets_the_right_one(sample, name, key, slip, words):
    file = sample(name)
    with pytest.raises(UsageError, match=re.escape(words)):
        file.open(file.text.replace(f'"{key}"', f'"{slip}"', 1))


def test_a_misspelt_key_in_a_cases_chunking_gets_the_right_one(sample):
    step = {"op": "open", "chunking": {"strategy": "fixed", "target_bytes": 8, "overlap_byte": 2}}
    with pytest.raises(UsageError, match=r'steps\[0\]\.chunking: .* did you mean "overlap_bytes"'):
        sample("case").open(json.dumps({"suite": "retrieval", "input": {"steps": [step]}}))


def test_a_key_of_another_projects_own_is_ignored(sample):
    file = sample("retrieval-fixture")
    assert file.open() == file.open(json.dumps(json.loads(file.text) | {"description": "theirs"}))


def test_what_a_subject_gave_is_kept_however_odd(sample):
    file = sample("report")
    [report] = file.open(file.text.replace('"details": {}', '"details": {"score": Infinity}'))
    assert report.details == {"score": float("inf")}


def test_a_mistake_among_named_cases_names_the_case(sample):
    file = sample("fixed-cases")
    for name in (cases := json.loads(file.text))["cases"]:
        wrong = cases | {"cases": cases["cases"] | {name: {"files": [{"paht": "a"}]}}}
        with pytest.raises(UsageError, match=rf'cases\.{name}\.files\[0\]: unknown key "paht"; did you mean "path"'):
            file.open(json.dumps(wrong))


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("seed = 2024-01-31", "seed is the date or time 2024-01-31"),
        ("cap = {separators = [07:00:00]}", "cap.separators[0] is the date or time 07:00:00"),
        ("timeout = nan", "timeout is NaN"),
        (f"seed = {'9' * 5000}", "not valid TOML"),
        ("jobs = true", "jobs: expected `int | null`, got `bool`"),
        ('budget = "soon"', 'budget is "soon"'),
        ('profile = "Quick"', 'profile is "Quick"; did you mean "quick"'),
    ],
    ids=lambda value: value[:20],
)
def test_a_wrong_setting_names_the_config_file(tmp_path, line, words):
    (tmp_path / "conformance.toml").write_text(line)
    with pytest.raises(UsageError, match=re.escape(f"conformance.toml: {words}")):
        load_settings({}, tmp_path)
