import json

import pytest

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
