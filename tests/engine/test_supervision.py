"""Whatever a subject does, the result is clear and the run goes on."""

import functools
import signal
import subprocess
import sys
import time

import psutil
import pytest

pytestmark = pytest.mark.integration

CHUNKER = """
    import ctypes, itertools, os, sys
    def split(text, size, overlap):
        if not 0 <= overlap < size:
            raise ValueError
        if "\\x85" in text:
            {misdeed}
        return [text[at : at + size] for at in range(0, max(1, len(text) - overlap), size - overlap) if text]
"""


@pytest.mark.parametrize(
    ("misdeed", "check", "words"),
    [
        ("ctypes.string_at(0)", "no-crash", "signal 11"),
        ("sys.exit(0)", "no-crash", "sys.exit(0)"),
        ("os._exit(7)", "no-crash", "status 7"),
        ("return None", "no-crash", "must return a list"),
        ("return [1.5]", "no-crash", "each must be a string"),
        ("input()", "no-crash", "EOFError"),
        ("while True: pass", "terminates", "no answer within"),
        ("return itertools.repeat('a')", "terminates", "still giving chunks"),
    ],
)
def test_a_misdeed_is_a_failure_with_a_shrunk_case(kit, misdeed, check, words):
    kit.write("mine.py", CHUNKER.format(misdeed=misdeed))
    ran = kit.quick("--subject", "py:mine.py:split", "--timeout", "1s")
    assert ran.status == 1
    assert ran.having("FAIL") == {f"chunking.{check}"}
    assert words in ran.check(f"chunking.{check}")["message"]
    assert ran.case(f"chunking.{check}")["text"] == "\x85"
    assert ran.check("chunking.no-loss")["examples"] > 160


def test_native_code_that_hangs_is_killed(kit):
    kit.write("mine.py", CHUNKER.format(misdeed="sum(itertools.repeat(0))"))
    kit.write("case.json", '{"suite": "chunking", "input": {"text": "\\u0085", "size": 1, "overlap": 0}}')
    ran = kit("replay", "case.json", "--subject", "py:mine.py:split", "--timeout", "200ms")
    assert ran.having("FAIL") == {"chunking.terminates"}


def test_printing_harms_nothing(kit):
    kit.write("mine.py", CHUNKER.format(misdeed="print('noise' * 50_000); os.write(1, b'noise')"))
    ran = kit.quick("--subject", "py:mine.py:split")
    assert ran.status == 0
    assert "noise" not in ran.out


def test_a_hang_on_bad_options_is_only_a_warning(kit):
    kit.write("mine.py", CHUNKER.format(misdeed="pass").replace("raise ValueError", "while True: pass"))
    ran = kit.quick("--subject", "py:mine.py:split", "--timeout", "500ms")
    assert (ran.status, ran.having("FAIL")) == (0, {"chunking.bad-options"})


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGKILL])
def test_no_process_or_scratch_folder_outlives_the_run(kit, sent):
    kit.write("mine.py", CHUNKER.format(misdeed="open('reached', 'w').close()"))
    (scratch := kit.path / "tmp").mkdir()
    line = [
        sys.executable,
        "-m",
        "conformance",
        "run",
        "--subject=py:mine.py:split",
        "--budget=60s",
        "--jobs=1",
        "--json=r.json",
    ]
    # A shell's background job inherits an ignored SIGINT.
    hear = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(line, cwd=kit.path, env=kit.env | {"TMPDIR": str(scratch)}, preexec_fn=hear) as process:
        while not (kit.path / "reached").exists() and process.poll() is None:
            time.sleep(0.05)
        workers = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(sent)
    _, alive = psutil.wait_procs(workers, timeout=5)
    assert workers
    assert [worker for worker in alive if worker.status() != psutil.STATUS_ZOMBIE] == []
    assert not list(scratch.iterdir())
    if sent == signal.SIGINT:
        assert process.returncode == 130
        assert '"partial": true' in (kit.path / "r.json").read_text()
