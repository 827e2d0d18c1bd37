"""Each subject here sends the signal itself, so that it arrives at a known point."""

import json
import os
import signal
import tempfile
from pathlib import Path

import psutil
import pytest

from conformance.runner.interruption import finishing
from conformance.runner.replay import replay, shrink
from conformance.runner.run import run
from conformance.runner.settings import Settings
from conformance.tiers.dsh.acceptance.decision import acceptance
from conformance.tiers.live import run_live
from conformance.tiers.modes import Options

pytestmark = [pytest.mark.integration, pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")]
INTERRUPT = """
import itertools, os, signal, time
calls = itertools.count()
def interrupt():
    os.kill(os.getppid(), signal.SIGTERM)
    time.sleep(600)
"""
DIGEST = """
def digest(files):
    if "stop" in files or (len(files) < 2 and "big" not in files):
        interrupt()
    raise ValueError
"""
LEARNING = """
from conformance.reference.learning import *
def recall_learning(*given, **named):
    return interrupt() if next(calls) == {at} else []
"""
RETRIEVAL = """
def open(root, options, embed):
    return interrupt() if os.path.exists("opened") else os.mkdir("opened") or os._exit(1)
"""


@pytest.fixture
def heard():
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    yield
    signal.signal(signal.SIGTERM, before)


@pytest.fixture
def interrupted(tmp_path, monkeypatch, heard):
    (scratch := tmp_path / "tmp").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(scratch))
    monkeypatch.setattr(tempfile, "tempdir", None)

    def interrupted(command, source):
        Path("mine.py").write_text(INTERRUPT + source)
        before = set(psutil.Process().children(recursive=True))
        try:
            report = command(Settings(subject="py:mine.py", jobs=1))
        except KeyboardInterrupt:
            pytest.fail("it left no report")
        assert report.partial
        assert set(psutil.Process().children(recursive=True)) <= before
        assert not list(scratch.iterdir())
        return report

    return interrupted


def case(*names):
    path = Path(f"{names[0]}.json")
    path.write_text(json.dumps({"suite": "digest", "input": {"files": [{"path": name} for name in names]}}))
    return path


def failed(report):
    return [check.id for check in report.checks if check.verdict == "FAIL"]


def live(tier, **options):
    return lambda settings: run_live(settings, [tier], Options(**options), print)


@pytest.mark.parametrize(
    "command",
    [run, lambda s: replay([case("a")], s), lambda s: shrink(case("a"), s), acceptance, live("learning")],
    ids=["run", "replay", "shrink", "acceptance", "live"],
)
@pytest.mark.nightly
def test_while_the_subject_loads(interrupted, command):
    report = interrupted(command, "interrupt()")
    assert (report.verdict, report.subject, report.checks) == ("UNPROVEN", "py:mine.py", ())


@pytest.mark.parametrize(
    "command", [lambda s: replay([case("big"), case("stop")], s), lambda s: shrink(case("a", "b"), s)]
)
def test_a_failing_case_is_kept(interrupted, command):
    report = interrupted(command, DIGEST)
    assert failed(report) == ["digest.no-crash"]
    assert json.loads(Path(report.checks[0].case).read_text())["kind"] == "raises-ValueError"


def test_acceptance_keeps_the_gates_that_failed(interrupted):
    verdicts = {check.id: check.verdict for check in interrupted(acceptance, LEARNING.format(at=6)).checks}
    assert (verdicts["acceptance.gate-1"], verdicts["acceptance.gate-10"]) == ("FAIL", "UNPROVEN")
    assert "PASS" not in (verdicts["acceptance.semantic-gate"], verdicts.get("acceptance.snapshot"))


def test_a_replayed_sample_does_not_pass_on_a_part(interrupted):
    report = interrupted(live("learning"), LEARNING.format(at=1))
    assert (report.checks[0].id, report.checks[0].verdict) == ("live.learning-semantic", "UNPROVEN")


def test_the_search_tier_keeps_the_trials_that_ended(interrupted):
    assert "live.search-engine" in failed(interrupted(live("search", scripted=True), RETRIEVAL))


def test_only_a_second_signal_cuts_the_saving_short(heard):
    survived = 0
    with pytest.raises(KeyboardInterrupt), finishing():
        for _ in range(2):
            signal.raise_signal(signal.SIGTERM)
            survived += 1
    assert survived == 1
