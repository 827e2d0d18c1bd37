import pytest
from syrupy.extensions.json import JSONSnapshotExtension

from conformance.engine.errors import UsageError
from conformance.register import suite_names
from conformance.reports.snapshots import differences, stored_form
from conformance.runner.fixed import FixedRun
from conformance.runner.session import Session
from conformance.runner.settings import Settings
from conformance.tiers.snapshot import snapshot

LOCKED = [("reference", suite) for suite in suite_names()] + [
    (f"reference:{v}", "chunking") for v in ("lines", "fixed", "recursive", "tokens")
]
CHUNKER = """
    def split(text, size, overlap):
        if not 0 <= overlap < size:
            raise ValueError
        starts = range(0, max(1, len(text) - overlap), {width} - overlap)
        return [text[at : at + {width}] for at in starts if text]
"""


@pytest.mark.parametrize(("subject", "suite"), LOCKED)
def test_the_reference_matches_its_snapshots(snapshot, root, subject, suite):
    with Session(Settings(subject=subject, jobs=1, snapshots=str(root / "snapshots"))) as session:
        session.work([fixed := FixedRun(session, session.suite_run(suite, lambda _: True))])
    assert not fixed.run.campaign.tally.findings

    class Extension(JSONSnapshotExtension):
        dirname = classmethod(lambda cls, **_: str(fixed.lock.own.folder))
        get_snapshot_name = classmethod(lambda cls, *, test_location, index: index)
        matches_test_location = classmethod(lambda cls, **_: True)

    for name, report in fixed.run.fixed.items():
        assert stored_form(report) == snapshot(name=name, extension_class=Extension)
    assert len(list(fixed.lock.own.folder.parent.glob(f"{suite}-*"))) == 1, "a folder of an old key is left over"


def test_the_command_writes_the_bytes_that_syrupy_accepts(kit, root):
    assert kit("snapshot", "--update").status == 0
    written, locked = (
        {p.relative_to(at): p.read_bytes() for p in at.rglob("*.json")}
        for at in (kit.path / "snapshots/reference", root / "snapshots/reference")
    )
    assert written == locked


@pytest.mark.integration
def test_a_users_subject_has_snapshots_of_its_own(kit):
    mine = ("--subject", "py:mine.py:split")
    kit.write("mine.py", CHUNKER.format(width="size"))
    assert "no snapshots yet" in kit.quick(*mine, "-k", "snapshot or order").out
    assert kit("snapshot", *mine).status == 3
    assert kit("snapshot", "--update", *mine).status == 0
    assert kit("snapshot", *mine).status == 0
    locked = {path: path.read_bytes() for path in kit.path.glob("snapshots/*/*/*.json")}

    kit.write("mine.py", CHUNKER.format(width="size - 1"))
    changed = kit.quick(*mine, "-k", "snapshot")
    assert changed.status == 1
    assert "observed.chunks[0].text: " in changed.out

    kit.write("mine.py", CHUNKER.format(width="size + 1"))
    refused = kit("snapshot", "--update", *mine)
    assert (refused.status, refused.having("FAIL")) == (1, {"chunking.size-bound"})
    assert {path: path.read_bytes() for path in locked} == locked

    kit.write("mine.py", CHUNKER.format(width="size"))
    next(iter(locked)).unlink()
    assert "it has no snapshot" in kit("snapshot", *mine).out


def test_true_is_not_one():
    assert differences({"a": [1]}, {"a": [True]}) == ["a[0]: 1 -> true"]


def test_a_misspelt_name_may_mean_the_acceptance_decision():
    with pytest.raises(UsageError, match='did you mean "acceptance"'):
        snapshot(Settings(suites=("acceptence",)))
