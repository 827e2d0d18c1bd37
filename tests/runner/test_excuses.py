"""What an entry of a baseline excuses, what it holds, and who may update it."""

import json
from pathlib import Path

import pytest

from conformance.engine.errors import UsageError
from conformance.runner.run import run
from conformance.runner.settings import Settings

pytestmark = pytest.mark.integration

NUL = "'\\0' in chunk"
PAST = "index * (size - overlap) > 5000"
PRIVATE = "Zyx9"  # with a digit, so that no case draws it from the subject's source
KNOWN = Path("known.json")


@pytest.fixture(autouse=True)
def project(kit, monkeypatch):
    monkeypatch.chdir(kit.path)


def drops(kit, *conditions):
    kit.chunker(ending=f"return [chunk for index, chunk in enumerate(chunks) if not ({' or '.join(conditions)})]")


def ran(update=False, **more):
    usual = {"subject": "py:mine.py:split", "baseline": str(KNOWN), "k": "no-loss", "profile": "quick", "seed": 1}
    return run(Settings(**usual | more, jobs=1), update_baseline=update)


def entries():
    return json.loads(KNOWN.read_text("utf-8"))["known"]


def write(*known):
    KNOWN.write_text(json.dumps({"schemaVersion": 1, "known": known}))


def by_hand(text, size=1, check="no-loss", kind="text"):
    case = {"text": text, "size": size, "overlap": 0}
    return {"check": f"chunking.{check}", "kind": kind, "reason": "mine", "input": case}


@pytest.mark.nightly
def test_a_fault_of_long_texts_is_not_excused_and_gets_an_entry_of_its_own(kit):
    write(by_hand("\0"))
    drops(kit, NUL, PAST)
    [finding] = ran().checks[0].findings
    assert (finding.reason, "is for another fault" in finding.message) == (None, True)
    assert len(finding.input["text"]) > 5000 and "\0" not in finding.input["text"]
    assert ran(update=True).verdict == ran(seed=2).verdict == "PASS"
    assert sorted(entry["reason"][:4] for entry in entries()) == ["Not ", "mine"]
    drops(kit, NUL)
    assert ran().checks[0].stale == ("text",)


def test_an_entry_for_long_texts_does_not_excuse_a_fault_of_short_ones(kit):
    write(by_hand("a" * 5002, 5001))
    drops(kit, NUL, "len(text) > 5000 and index")
    assert "\0" in ran().checks[0].findings[0].input["text"]


def test_an_entry_whose_case_was_never_shrunk_still_excuses_its_fault(kit):
    write(by_hand("word " * 999 + "\0", 50))
    drops(kit, NUL)
    assert ran().verdict == "PASS"


def test_a_case_that_is_only_hard_to_shrink_is_excused(kit):
    kit.write("docs/a.txt", "".join(f"w{number:03}" for number in range(128)) + "Q")
    write(by_hand("aQ"))
    drops(kit, "index and chunk == 'Q' and (size == 512 or text == 'aQ')")
    assert ran(corpus="docs").verdict == "PASS"


def test_a_fault_as_small_as_the_known_one_is_not_excused_though_only_generated_cases_show_it(kit):
    drops(kit, NUL)
    assert ran(update=True).verdict == ran(seed=2).verdict == "PASS"
    drops(kit, NUL, "'\\u2028' in chunk")
    report = ran(seed=3)
    [finding] = report.checks[0].findings
    assert (report.verdict, finding.origin, finding.widens) == ("FAIL", "this generated case", True)
    assert ran(update=True).verdict == ran(seed=4).verdict == "PASS"
    assert "a generated case fails too" in entries()[0]["reason"]


def test_no_generated_case_is_recorded_as_passing_a_fault_that_occurs_by_chance(kit):
    drops(kit, NUL, "os.urandom(1)[0] < 100 / len(chunks)")
    write(by_hand("\0"))
    ran(update=True)
    assert not [name for entry in entries() for name in entry["passed"] if name.startswith("generated")]


def test_an_entry_without_a_kind_excuses_only_the_kind_that_its_case_shows(kit):
    write(by_hand("\0", check="no-crash", kind="violation"))
    kit.chunker("assert '\\0' not in text")
    assert ran(k="no-crash").verdict == "PASS"
    kit.chunker("assert '\\0' not in text; len(text) > 40 and undefined")
    report = ran(k="no-crash")
    found = {finding.kind: finding.reason for finding in report.checks[0].findings}
    assert (report.verdict, found) == ("FAIL", {"raises-AssertionError": "mine", "raises-NameError": None})


@pytest.fixture
def in_a_file(kit):
    kit.write("docs/sub/a.txt", f"Dear {PRIVATE}, hello.")
    kit.chunker(f"if {PRIVATE!r} in text and size == 40: raise KeyError(text)")
    options = {"k": "no-crash", "corpus": str(kit.path / "docs")}
    assert ran(update=True, window=("30/0", "40/0"), **options).verdict == "PASS"
    return options


def test_an_entry_refers_to_a_file_and_holds_none_of_its_text(kit, in_a_file):
    assert PRIVATE not in KNOWN.read_text() and str(kit.path) not in KNOWN.read_text()
    [entry] = entries()
    assert (entry["file"]["path"], entry["file"]["window"], "input" in entry) == ("sub/a.txt", [40, 0], False)
    assert ran(**in_a_file).checks[0].known
    kit.chunker()
    assert ran(**in_a_file).checks[0].stale == ("raises-KeyError",)


def test_an_entry_outlives_its_file_and_an_update_finds_it_another(kit, in_a_file):
    write(entries()[0] | {"reason": "mine"})
    assert "sub/a.txt needs --corpus" in ran(update=True, k="no-crash").notes[0]
    kit.write("docs/sub/a.txt", "Edited.")
    report = ran(**in_a_file)
    assert (report.verdict, "sub/a.txt has changed" in report.notes[0]) == ("PASS", True)
    (kit.path / "docs/sub/a.txt").unlink()
    kit.write("docs/b.txt", f"Bye, {PRIVATE}.")
    report = ran(window=("40/0",), **in_a_file)
    assert (report.checks[0].known, "sub/a.txt is not among" in report.notes[0]) == (True, True)
    ran(update=True, window=("40/0",), **in_a_file)
    assert [(entry["file"]["path"], entry["reason"]) for entry in entries()] == [("b.txt", "mine")]


@pytest.mark.nightly
def test_another_fault_in_a_new_file_is_not_excused_and_its_entry_holds_no_text(kit):
    write(by_hand("\0"))
    kit.write("docs/new.txt", f"{PRIVATE} " * 400)
    drops(kit, NUL, f"index * size > 600 and {PRIVATE!r} in text")
    assert ran(corpus="docs").verdict == "FAIL"
    assert ran(update=True, corpus="docs").verdict == ran(corpus="docs").verdict == "PASS"
    assert len(entries()) == 2 and PRIVATE not in KNOWN.read_text()


@pytest.mark.parametrize(
    ("stored", "subject"),
    [({}, None), ({"writtenFor": "py:mine.py"}, None), ({"writtenFor": "py:mine.py"}, "py:other.py")],
)
def test_an_update_for_another_subject_is_refused_and_loses_nothing(kit, stored, subject):
    kit.chunker(name="other.py")
    write(by_hand("\0") | stored)
    before = KNOWN.read_bytes()
    with pytest.raises(UsageError, match=r"known\.json was not updated.*--subject"):
        ran(update=True, subject=subject)
    assert KNOWN.read_bytes() == before


def test_an_update_names_its_subject_and_takes_another_spelling_of_it(kit):
    drops(kit, NUL)
    write(by_hand("\0"))
    for subject in ("py:./mine.py:split", "py:mine"):
        assert ran(update=True, subject=subject).verdict == "PASS"
        assert [(entry["writtenFor"], entry["reason"]) for entry in entries()] == [("py:mine.py", "mine")]


def test_a_case_that_could_not_be_shrunk_in_time_is_named(kit, monkeypatch):
    monkeypatch.setattr("conformance.engine.strangers._SHRINK_SECONDS", 0)
    write(by_hand("\0"))
    drops(kit, NUL, PAST)
    assert any("took too long to shrink" in note for note in ran().notes)
