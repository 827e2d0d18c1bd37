"""One cause is one finding, and no finding is lost."""

import json
import re
import signal
import subprocess
import sys
import time
from functools import partial

import pytest

from conformance.engine.causes import Shown, grouped
from conformance.engine.judge import Failure, Judgement
from conformance.register import get_suite
from conformance.suites.vectors.case import Delete, History, Item, Upsert

DROPS_LAST = "return chunks[:-1] or chunks"


def blocks(ran):
    return re.findall(r"^FAIL (chunking\S+)", ran.out, re.MULTILINE)


@pytest.mark.parametrize(
    ("misdeed", "ending", "first", "at_least"),
    [
        ("pass", DROPS_LAST, "chunking.no-loss", 1),
        ("text = html.escape(text)", "return chunks", "chunking.verbatim", 0),
        ("text = html.unescape(text)", "return chunks", "chunking.verbatim", 1),
    ],
)
def test_one_cause_is_one_block_and_one_bug_report(kit, misdeed, ending, first, at_least):
    ran = kit.quick(*kit.chunker(misdeed, ending), "--junit", "junit.xml")
    assert blocks(ran) == [first]
    [bug] = (kit.path / ".conformance").glob("*.md")
    others = ran.having("FAIL") - {first}
    assert len(others) >= at_least
    for check in others:
        assert re.search(f"also fails .*{check}", ran.out)
        assert check in bug.read_text()
        assert ran.case(check)
    assert (kit.path / "junit.xml").read_text().count("<failure") == len(others) + 1


def test_two_causes_are_two_findings(kit):
    ran = kit.quick(*kit.chunker("size += size > 3", DROPS_LAST), "-k", "no-loss or size-bound")
    assert blocks(ran) == ["chunking.no-loss", "chunking.size-bound"]


def test_a_case_that_the_budget_left_unshrunk_says_so(kit):
    assert "before it was fully shrunk" in kit.quick(*kit.chunker(ending=DROPS_LAST), "--budget", "1ms").out


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGKILL])
def test_a_finding_outlives_the_run(kit, number):
    line = [sys.executable, "-m", "conformance", "run", *kit.chunker(ending=DROPS_LAST), "--budget=1m", "--jobs=1"]
    # Under nohup, the run would inherit that the signal is ignored.
    heed = partial(signal.signal, signal.SIGHUP, signal.SIG_DFL)
    with subprocess.Popen(line, cwd=kit.path, stdout=subprocess.DEVNULL, preexec_fn=heed) as process:
        while not list(kit.path.glob(".conformance/chunking.no-loss-*.md")):
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(number)
    assert kit("replay", *line[4:6], "-k", "no-loss").status == 1


@pytest.mark.parametrize("flag", ["--out", "--json"])
def test_one_place_that_cannot_be_written_costs_nothing_else(kit, flag):
    kit.write("file", "")
    kit.write("case.json", json.dumps({"suite": "chunking", "input": {"text": "ab", "size": 1, "overlap": 0}}))
    mine = kit.chunker(ending=DROPS_LAST)
    ran = kit("replay", "case.json", *mine, flag, "file/below", "--junit", "junit.xml", report=False)
    assert (ran.status, blocks(ran)) == (2, ["chunking.no-loss"])
    assert f"error: {flag} file/below" in ran.err
    assert "<failure" in (kit.path / "junit.xml").read_text()


def test_another_kind_of_one_check_is_shown_by_itself_if_its_case_is_unlike_the_first():
    def groups(*cases):
        faults = [("vectors.read-back", f"kind {index}") for index, _ in enumerate(cases)]
        shown = {
            fault: Shown(case, Judgement((Failure(*fault, ""),))) for fault, case in zip(faults, cases, strict=True)
        }
        return len(grouped(get_suite("vectors"), shown))

    one, other = (History((Upsert((Item(name),)),)) for name in "ab")
    assert (groups(one, other), groups(one, History((*one.steps, Delete(("a",)))))) == (1, 2)


def test_a_finding_that_two_faults_would_silence_does_not_make_them_one(kit):
    ending = "return [text[at : at + size] for at in range(0, len(text), size)]"
    ran = kit.quick(*kit.chunker('text, size = text.replace("b", "d"), size + (size == 4 > overlap)', ending))
    assert {"chunking.verbatim", "chunking.size-bound"} <= set(blocks(ran))
