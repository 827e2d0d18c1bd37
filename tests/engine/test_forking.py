import sys

import psutil
import pytest

from conformance.engine.allowance import Allowance

pytestmark = [pytest.mark.integration, pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")]

SLOW = """
    import ctypes, os, tempfile, threading, time
    with open("imports", "a") as log:
        print(os.getpid(), file=log)
    time.sleep(1.1)
    {more}
    calls = []
    def split(text, size, overlap):
        if not 0 <= overlap < size:
            raise ValueError("bad options")
        calls.append(text)
        {misdeed}
        return [text[at : at + size] for at in range(0, max(1, len(text) - overlap), size - overlap) if text]
"""
LOSES = "text = text.replace('a', '')"


def run(kit, misdeed, more="", checks="no-loss or verbatim"):
    kit.write("slow.py", SLOW.format(misdeed=misdeed, more=more))
    ran = kit.quick("--subject", "py:slow.py:split", "-k", checks)
    return ran, [int(line) for line in (kit.path / "imports").read_text().split()]


def test_a_slow_subject_is_imported_once_whatever_befalls_its_workers(kit):
    misdeed = f"chr(0x1F600) in text and ctypes.string_at(0); {LOSES}"
    ran, imports = run(kit, misdeed, "import numpy; numpy.ones((99, 99)) @ numpy.ones(99)", "no-crash or verbatim")
    assert ran.having("FAIL") == {"chunking.no-crash", "chunking.verbatim"}
    [crash] = ran.check("chunking.no-crash")["findings"]
    assert "signal 11" in crash["message"] and crash["input"]["text"] == chr(0x1F600)
    assert len(imports) == 1 and not psutil.pid_exists(imports[0])


def test_a_fork_has_nothing_of_the_cases_before_it(kit):
    ran, imports = run(kit, "text = text.replace('a', '') if len(calls) > 40 else text")
    findings = [each for check in ran.report["checks"] for each in check["findings"]]
    assert findings and not any(each["reproduced"] for each in findings) and len(imports) == 1


@pytest.mark.parametrize(
    "more",
    [
        "threading.Thread(target=time.sleep, args=[99], daemon=True).start()",
        "database = open('database', 'w')",
        "folder = tempfile.mkdtemp()",
    ],
    ids=["thread", "open file", "scratch folder"],
)
def test_a_subject_with_more_than_memory_is_loaded_anew(kit, more):
    ran, imports = run(kit, LOSES, more, "verbatim")
    assert ran.status == 1 and len(imports) > 1


def test_shrinking_never_takes_more_than_its_allowance():
    allowance = Allowance(8)
    with allowance.share() as first, allowance.share() as second:
        assert (first, second) == (4, 2)
    allowance.spend(9)
    with allowance.share() as third:
        assert third == 0
