import json
import re

import pytest

from conformance.engine import codec
from conformance.engine.errors import UsageError
from conformance.reference.learning import StoreError
from conformance.reports.snapshots import Snapshots
from conformance.tiers.verify import verify

# What each sample holds: a question for its reader's value, and the answer.
CONTENT = {
    "baseline": (lambda v: [(e.check, case.mapping()) for e, case in v], [("digest.no-crash", {"a": b" "})]),
    "case": (lambda v: (v[0].kind, v[1].mapping()), ("raises-AssertionError", {"a": b" "})),
    "comparison": (
        lambda v: [(r.subject, r.verdict) for r in v],
        [("reference", "PASS"), ("py:mine.py:digest", "FAIL")],
    ),
    "embedding-matrix": (lambda v: [case.expected_qualified for case in v.cases], [False, True, True]),
    "fixed-cases": (len, 6),
    "generation-fixture": (
        lambda v: (v.evaluation.minimum_pass_rate, v.tasks[0].expected_digest[:8]),
        (0.9, "0f6f6c0f"),
    ),
    "learning-manifest": (lambda v: (len(v.cases), v.cases[0].operation), (13, "lifecycle")),
    "learning-sample": (lambda v: (v.plan.model, len(v.taken), v.tampering), ("deepseek-v4-flash", 6, ())),
    "learning-scenarios": (lambda v: len({one.stratum for one in v.scenarios}), 8),
    "pool-fixture": (lambda v: (v.fixture_id, "api_key" in v.forbidden_fields), ("conformance-pool-health-v1", True)),
    "record": (lambda v: [(len(stored["runs"]), one.provenance) for stored, one in v], [(3, "scripted")]),
    "recording": (lambda v: (v.finished, [len(entry.result.calls) for entry in v.attempts]), (True, [1, 1, 1])),
    "report": (lambda v: (v[0].seed, [c.id for c in v[0].checks if c.findings]), (1, ["digest.no-crash"])),
    "retrieval-fixture": (lambda v: (len(v.text_files()), v.corpus.expected_digest[:8]), (30, "dba25250")),
    "script": (lambda v: [[move.tool for move in entry.moves] for entry in v.entries], [["search", None]] * 3),
    "snapshot": (lambda v: [change[:26] for change in v], ['observed.digest: "eaa78e4c']),
    "store": (lambda v: [(i["id"], i["lifecycle"]) for i in v], [("pnpm", "active"), ("uv", "candidate")]),
    "transcript": (lambda v: (v.dsh_version, len(v.arms), v.arms[1].stdout.strip()), ("0.2.1-rc.2", 9, "pnpm install")),
}
NOT_PASSING = {"comparison": "FAIL", "report": "FAIL", "record": "UNPROVEN"}


def test_a_file_of_the_first_version_opens(each, sample):
    question, answer = CONTENT[each.name]
    assert question(each.open()) == answer
    if each.name not in ("snapshot", "store"):
        sample("retrieval-fixture")  # a matrix needs it
        assert verify([each.path]).verdict == NOT_PASSING.get(each.name, "PASS")


@pytest.mark.parametrize("name", ["report", "transcript"])
def test_nothing_in_it_is_dropped(sample, name):
    file = sample(name)
    value = file.open()
    assert within(json.loads(file.text), codec.encode(value[0] if name == "report" else value))


def within(stored, read):
    """A later release may add keys."""
    if isinstance(stored, dict):
        return all(within(item, read[key]) for key, item in stored.items())
    return all(within(*pair) for pair in zip(stored, read, strict=True)) if isinstance(stored, list) else stored == read


def test_a_newer_one_is_refused_by_name(each):
    newer, found = re.subn(r'("schema(?:Version|_version)": ?)1', r'\g<1>2, "novelty": 1', each.text, count=1)
    assert found
    with pytest.raises((UsageError, StoreError), match=rf"{each.path.name}.*schema.?[Vv]ersion is 2;.* upgrade"):
        each.open(newer)


def test_verify_names_a_newer_file_whose_kind_it_cannot_tell(tmp_path):
    (path := tmp_path / "next.json").write_text('{"schemaVersion": 3, "renamed": []}')
    with pytest.raises(UsageError, match="schemaVersion is 3"):
        verify([path])


def test_a_snapshot_without_a_version_is_of_the_first(sample):
    file = sample("snapshot")
    whole = file.open()
    assert file.open(json.dumps({k: v for k, v in json.loads(file.text).items() if k != "schemaVersion"})) == whole


def test_an_update_replaces_a_broken_snapshot_but_not_a_newer_one_or_one_with_crlf(sample, tmp_path):
    file, snapshots = sample("snapshot"), Snapshots(tmp_path)
    report = json.loads(file.text)
    file.path.write_bytes(file.text.replace("\n", "\r\n").encode())
    (broken := tmp_path / "broken.json").write_text("<<<<<<< HEAD")
    assert snapshots.update({"snapshot": report, "broken": report}) == [broken]
    broken.write_text('{"schemaVersion": 2}')
    with pytest.raises(UsageError, match="schemaVersion is 2"):
        snapshots.update({"first": report, "broken": report})
    assert not snapshots.path("first").exists()


def test_a_comparison_that_hides_a_difference_is_not_believed(sample):
    file = sample("comparison")
    file.open(json.dumps(json.loads(file.text) | {"differences": []}))
    assert "other differences than its reports give" in verify([file.path]).checks[0].message
