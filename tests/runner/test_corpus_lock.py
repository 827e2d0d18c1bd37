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
        assert finding.message.splitlines()[:2] == [
            "the chunker changed: 1 of 3 files differ, 11 chunks -> 17",
            "sub/b<i>.md: 5 chunks -> 11 chunks; chunk 0 was at 0-512, and is at 0-256",
        ]
        assert "--corpus docs" in finding.message.splitlines()[2]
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
