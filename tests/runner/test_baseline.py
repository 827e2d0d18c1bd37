import json
import re

import pytest

pytestmark = pytest.mark.integration

DIGEST = """
    from conformance.reference.digest import digest as right
    def digest(files):
        {faults}
        return right(files)
"""
NUL = "assert not any(b'\\0' in content for content in files.values())"
DECODES = "[path.encode('ascii') for path in files]"
MINE = ("--subject", "py:mine.py:digest", "--baseline", "known.json")


def test_a_known_failure_is_shown_then_joined_by_a_new_one_then_stale(kit):
    kit.write("mine.py", DIGEST.format(faults=NUL))
    assert kit("snapshot", "--update", *MINE[:2]).status == 1
    assert kit.quick(*MINE, "--update-baseline").status == 0
    baseline = json.loads((kit.path / "known.json").read_text())
    baseline["known"][0]["reason"] = "binary files are out of scope"
    kit.write("known.json", json.dumps(baseline))
    known = kit.quick(*MINE)
    assert (known.status, known.check("digest.no-crash")["verdict"], known.check("digest.no-crash")["known"]) == (
        0,
        "FAIL",
        True,
    )
    assert "binary files are out of scope" in known.out
    assert kit("snapshot", "--update", *MINE).status == 0

    kit.write("mine.py", DIGEST.format(faults=f"{NUL}; {DECODES}"))
    other = kit.quick(*MINE, "-k", "no-crash")
    assert (other.status, other.check("digest.no-crash")["known"]) == (1, False)
    assert "UnicodeEncodeError" in other.check("digest.no-crash")["message"]
    kit.quick(*MINE, "-k", "formula", "--update-baseline")
    assert json.loads((kit.path / "known.json").read_text()) == baseline

    kit.write("mine.py", DIGEST.format(faults="pass"))
    stale = kit.quick(*MINE, "-k", "no-crash")
    assert (stale.status, stale.check("digest.no-crash")["stale"]) == (1, ["raises-AssertionError"])
    assert kit.quick(*MINE, "-k", "no-crash", "--update-baseline").status == 0
    assert json.loads((kit.path / "known.json").read_text())["known"] == []


@pytest.mark.parametrize(
    ("entry", "error"),
    [({"check": "digest.formla"}, 'did you mean "digest.formula"'), ({"reason": " "}, "known[0].reason")],
)
def test_a_bad_entry_is_an_error(kit, entry, error):
    sound = {"check": "digest.formula", "kind": "violation", "reason": "r", "input": {"files": []}}
    kit.write("known.json", json.dumps({"schemaVersion": 1, "known": [sound | entry]}))
    ran = kit("run", "digest", "--baseline", "known.json")
    assert ran.status == 2
    assert error in ran.err


KNOWN = ("--baseline", "known.json")
ONLY_EMOJI = "return chunks[:-1] if len(chunks) > 1 and '😀' in chunks[-1] else chunks"


@pytest.mark.nightly
def test_an_entry_does_not_excuse_a_wider_fault_of_its_kind(kit):
    only = (*KNOWN, "-k", "no-loss")
    kit.write("docs/emoji.txt", "word " * 200 + "😀")
    kit.write("docs/plain.txt", "".join(f"w{number} " for number in range(300)))
    mine = (*kit.chunker(ending=ONLY_EMOJI), *only, "--corpus", "docs")
    assert kit.quick(*mine, "--update-baseline").status == 0
    known = kit.quick(*mine)
    assert known.status == 0
    assert f"({known.check('chunking.no-loss')['findings'][0]['cases']} cases excused)" in known.out
    for wider, origin in (("len(chunks) > 1", "fixed case"), ("'w299' in text", "file docs/plain.txt")):
        kit.chunker(ending=f"return chunks[:-1] if {wider} or (len(chunks) > 1 and '😀' in chunks[-1]) else chunks")
        ran = kit.quick(*mine)
        assert ran.status == 1
        assert re.search(f"{origin}.* passed when the baseline's entry", ran.out)


@pytest.mark.parametrize(
    ("check", "caps", "harmless", "harmful"),
    [
        ("verbatim", (), r"re.sub('\n\n+', '\n', chunk)", r"re.sub('\n[\n ]+', '\n', chunk)"),
        ("no-loss", ("--cap", "whitespace=preserved"), r"chunk.rstrip('\n')", "chunk.strip()"),
    ],
)
@pytest.mark.nightly
def test_an_entry_for_whitespace_does_not_excuse_lost_indentation(kit, check, caps, harmless, harmful):
    mine = (*kit.chunker(ending=f"return [{harmless} for chunk in chunks]"), *KNOWN, "-k", check, *caps)
    kit.quick(*mine, "--update-baseline")
    assert [entry["kind"] for entry in json.loads((kit.path / "known.json").read_text())["known"]] == ["whitespace"]
    kit.chunker(ending=f"return [{harmful} for chunk in chunks]")
    ran = kit.quick(*mine)
    assert ran.status == 1
    assert "indentation" in {finding["kind"] for finding in ran.check(f"chunking.{check}")["findings"]}


@pytest.mark.nightly
def test_an_entry_without_a_kind_still_excuses_and_an_update_narrows_it(kit):
    entry = {"check": "chunking.no-loss", "kind": "violation", "reason": "mine"}
    entry["input"] = {"text": "ab", "size": 1, "overlap": 0}
    kit.write("known.json", json.dumps({"schemaVersion": 1, "known": [entry]}))
    slow_start = "time.sleep(0.7 * (len(calls) == 1))"
    mine = (*kit.chunker(slow_start, "return chunks[:-1] or chunks"), *KNOWN, "-k", "no-loss", "--timeout", "400ms")
    ran = kit.quick(*mine)
    assert (ran.status, ran.check("chunking.no-loss")["stale"]) == (0, [])
    assert "--update-baseline adds the record" in ran.out
    kit.quick(*mine, "--update-baseline")
    [updated] = json.loads((kit.path / "known.json").read_text())["known"]
    assert (updated["kind"], updated["reason"], updated["input"]) == ("text", "mine", entry["input"])
    assert "fixed case fits" in updated["passed"]


def test_a_missing_baseline_says_how_to_write_it(kit):
    ran = kit.quick(*kit.chunker(), "--baseline", "known.json")
    assert (ran.status, "no such baseline; to write it, run with --update-baseline" in ran.err) == (2, True)
