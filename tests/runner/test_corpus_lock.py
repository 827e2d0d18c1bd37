"""Snapshots of the user's own files."""

import json

import pytest

from conformance.engine.errors import UsageError
from conformance.reports.html import html_page
from conformance.runner.run import run, snapshot
from conformance.runner.settings import Settings

PROSE = "".join(f"Secret sentence {number}. " for number in range(100))


@pytest.fixture
def locked(kit, monkeypatch):
    monkeypatch.chdir(kit.path)
    kit.write("docs/a.md", PROSE)
    kit.write("docs/sub/b<i>.md", f"marked {PROSE}")
    kit.write("docs/short.md", "Short.")

    def settings(**more):
        return Settings(**{"subject": "py:mine.py:split", "corpus": "docs", "jobs": 1} | more)

    kit.chunker()
    assert snapshot(settings(), update=True).verdict == "PASS"
    return settings


def stored(kit):
    [path] = kit.path.glob("snapshots/*/chunking-corpus-*/files.json")
    return path


def test_it_holds_boundaries_and_digests_and_no_text(kit, locked):
    text = stored(kit).read_text()
    assert "Secret" not in text
    [cuts] = json.loads(text)["files"]["a.md"]["chunks"]
    assert [cut.rpartition(":")[0] for cut in cuts.split()][:2] == ["0-512:512", "448-960:512"]
    assert snapshot(locked(corpus=str(kit.path / "docs"), strict=True)).verdict == "PASS"


def test_a_changed_chunker_fails_and_names_only_the_files_that_it_cuts_otherwise(kit, locked):
    kit.chunker("size //= 1 + text.startswith('marked')")
    for report in (snapshot(locked()), run(locked(k="snapshot"))):
        [finding] = report.checks[0].findings
        assert report.verdict == "FAIL"
        assert finding.message.splitlines()[:4] == [
            "the chunks are half the size: about 256 characters, and were 512",
            "neighbours share about 25% of a chunk, and shared 12%",
            "the chunker changed: 1 of 3 files differ, 11 chunks -> 17",
            "sub/b<i>.md: 5 chunks -> 11 chunks; chunk 0 was at 0-512, and is at 0-256",
        ]
        assert "--corpus docs" in finding.message.splitlines()[4]
    page = html_page(report)
    assert "b&lt;i&gt;.md" in page
    assert (page.count('title="512 characters"'), page.count('title="256 characters"')) == (4, 10)
    assert [sum(row[side] for row in finding.observed["spread"]) for side in (2, 3)] == [11, 17]


def test_a_changed_file_is_a_note_unless_nothing_is_left_to_compare(kit, locked):
    kit.write("docs/a.md", f"Edited. {PROSE}")
    (kit.path / "docs/short.md").rename(kit.path / "docs/renamed.md")
    report = snapshot(locked(strict=True))
    assert report.verdict == "PASS"
    assert "1 changed (a.md), 1 new (renamed.md), 1 gone (short.md)" in report.notes[0]
    kit.write("docs/sub/b<i>.md", "Edited too.")
    assert snapshot(locked()).verdict == "UNPROVEN"


def test_it_is_compared_under_other_options_too(locked):
    whole = snapshot(locked()).checks[0].examples
    assert run(locked(cap={"whitespace": "preserved"}, k="snapshot")).checks[0].examples == whole
    [check] = run(locked(window=("100/0",), k="snapshot")).checks
    assert (check.verdict, "locked for other capabilities or inputs" in check.findings[0].message) == ("FAIL", True)
    assert "there is no --corpus" in snapshot(locked(corpus=None)).notes[0]


@pytest.mark.parametrize("misdeed", ["1 / 0", "os._exit(1)"])
def test_a_crash_on_a_file_differs_and_is_not_locked(kit, locked, misdeed):
    before = stored(kit).read_bytes()
    kit.chunker(f"if text == 'Short.': {misdeed}")
    assert "short.md: 1 chunk -> failed: " in snapshot(locked()).checks[0].findings[0].message
    assert [check.id for check in snapshot(locked(), update=True).checks] == ["chunking.no-crash"]
    assert stored(kit).read_bytes() == before


def test_a_damaged_snapshot_is_an_error(kit, locked):
    stored(kit).write_text(stored(kit).read_text().replace("0-512:512", "0-512"))
    with pytest.raises(UsageError, match=r"files\.json: files\.a\.md\.chunks"):
        snapshot(locked())


DEPLOYED = """
    import re

    def clean(text):
        return re.sub(r"<[^>]*>", "", text)

    def split(text, size=300, overlap=60):
        if not 0 <= overlap < size:
            raise ValueError("bad options")
        text = clean(text)
        return [text[at : at + size] for at in range(0, max(1, len(text) - overlap), size - overlap) if text]
"""
EDITS = [
    (
        "size=300, overlap=60",
        "size=3000, overlap=0",
        "the default size went from 300 to 3000\nthe default overlap went",
    ),
    ("text = clean(text)", "text, overlap = clean(text), 0", "the overlap is gone: neighbours shared about 20%"),
    ("text = clean(text)", "text, size, overlap = clean(text), size // 3, overlap // 3", "are a third of the size"),
    ("<[^>]*>", "<.*>", "clean eats text in 1 file: it removes 2,004 of the 2,004 characters of a.md; before, 14"),
    ("text = clean(text)", "pass", "does it still call clean?"),
    ('"", text)', '"", text[5000])', "it now fails on 1 file (raises-IndexError)"),
]


def test_each_careless_edit_of_a_deployed_chunker_is_named(kit, monkeypatch):
    monkeypatch.chdir(kit.path)
    kit.write("docs/a.md", f"<b>{PROSE[:995]}</b><i>{PROSE[995:1990]}</i>")
    kit.write("mine.py", DEPLOYED)
    settings = Settings(subject="py:mine.py:split", corpus="docs", jobs=1)
    assert snapshot(settings, update=True).verdict == "PASS"
    assert json.loads(stored(kit).read_text())["files"]["a.md"]["chunks"][0].startswith("0-300:300")
    for old, new, words in EDITS:
        kit.write("mine.py", DEPLOYED.replace(old, new))
        [check] = snapshot(settings).checks
        assert words in check.findings[0].message
        # The fixed cases tell the same.
        assert "overlap is gone" not in words or any("overlap is gone" in each.message for each in check.findings[1:])


def test_a_snapshot_from_before_defaults_were_locked_is_compared_as_it_was_written(kit, locked):
    was = json.loads(stored(kit).read_text())
    stored(kit).write_text(json.dumps({"schemaVersion": 1, "files": was["files"]}))
    path = kit.path / "mine.py"
    path.write_text(path.read_text().replace("def split(text, size, overlap)", "def split(text, size=99, overlap=9)"))
    report = snapshot(locked(strict=True))
    assert (report.verdict, "does not hold the subject's defaults" in report.notes[0]) == ("PASS", True)
    assert snapshot(locked(), update=True).verdict == "PASS"
    assert json.loads(stored(kit).read_text())["deployment"] == {"defaults": [99, 9]}


def test_and_so_are_its_files_that_have_a_byte_order_mark(kit, locked):
    kit.write("docs/a.md", "\ufeff\ufeff" + PROSE)  # only one mark is dropped, so this locks what 0.1.0 did
    snapshot(locked(), update=True)
    kit.write("docs/a.md", "\ufeff" + PROSE)
    old = {key: value for key, value in json.loads(stored(kit).read_text()).items() if key != "deployment"}
    stored(kit).write_text(json.dumps(old))
    report = snapshot(locked())
    assert (report.verdict, report.notes) == ("PASS", ())


def test_a_failure_names_the_library_that_changed(kit, locked):
    kit.chunker("import tenacity")  # it comes with LangChain, and not with the kit
    snapshot(locked(), update=True)
    fixed, corpus = kit.path.glob("snapshots/*/*/versions.txt")
    for path in (fixed, corpus):
        assert "tenacity==" in path.read_text()
        path.write_text("tenacity==0.1\n")
    assert snapshot(locked(strict=True)).verdict == "PASS"
    kit.chunker("size += 1")
    [check] = snapshot(locked()).checks
    for each in (check, *check.findings):
        assert "tenacity went from 0.1 to " in each.message
