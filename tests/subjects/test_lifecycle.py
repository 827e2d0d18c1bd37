"""Subjects that are set up and torn down."""

import os
import signal
import subprocess
import sys
import time
from contextlib import asynccontextmanager, contextmanager, nullcontext
from functools import partial

import pytest

from conformance.engine import supervisor
from conformance.engine.errors import UsageError
from conformance.subjects import LoadedSubject
from conformance.subjects.python import adapt
from conformance.subjects.subject import no_teardown

pytestmark = pytest.mark.integration

SERVER = """
    import threading, time

    def log(word):
        with open("log", "a") as file:
            print(word, file=file)

    def serve():
        stop = threading.Event()
        threading.Thread(target=stop.wait).start()
        def split(text, size, overlap):
            {case}
            return []
        log("up")
        yield split
        print("stopping", flush=True)
        stop.set()
        log("down")
        {teardown}
"""
CASE = '{"suite": "chunking", "input": {"text": "ab", "size": 4, "overlap": 0}}'
SUBJECT = ("--subject", "py:mine.py:serve")


def split(text, size, overlap):
    yield text


def server(kit, case="pass", teardown="pass"):
    kit.write("mine.py", SERVER.format(case=case, teardown=teardown))
    kit.write("case.json", CASE)
    return kit.write("log", "")


@pytest.mark.parametrize("form", ["generator", "async generator", "manager", "async manager"])
def test_a_factory_is_set_up_and_closed(form):
    events = []

    def plain():
        events.append("up")
        yield split
        events.append("down")

    async def awaited():
        for each in plain():
            yield each

    factories = {"generator": plain, "async generator": awaited}
    factories |= {"manager": contextmanager(plain), "async manager": asynccontextmanager(awaited)}
    subject = adapt(factories[form], "mine")
    assert (list(subject.parts["chunking"].split("a", 1, 0)), events) == (["a"], ["up"])
    subject.close()
    assert events == ["up", "down"]


def test_what_yields_no_subject_is_torn_down():
    events = []

    def factory():
        yield 3
        events.append("down")

    with pytest.raises(UsageError, match="serves no contract"):
        adapt(factory, "mine")
    assert events == ["down"]


def test_a_chunker_is_never_entered():
    class Chunker(nullcontext):
        split = staticmethod(split)

    assert [adapt(each, "mine").close for each in (Chunker, Chunker(), split)] == [no_teardown] * 3


@pytest.mark.parametrize(("case", "check"), [("pass", "no-loss"), ("time.sleep(60)", "terminates")])
def test_each_worker_tears_down_and_errors_are_noted(kit, case, check):
    log = server(kit, case, "raise OSError('port busy')")
    ran = kit("replay", "case.json", *SUBJECT, "--timeout", "0.3s")
    assert sum("teardown failed: OSError: port busy" in note for note in ran.report["notes"]) == 1
    assert log.read_text().count("up") == log.read_text().count("down") > 0
    assert ran.having("FAIL") >= {f"chunking.{check}"}


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_signal_to_the_command_tears_down(kit, name):
    log = server(kit, "log('case'); time.sleep(60)")

    def wait_for(word):
        deadline = time.monotonic() + 30
        while word not in log.read_text() and time.monotonic() < deadline:
            time.sleep(0.02)

    line = [sys.executable, "-m", "conformance", "replay", "case.json", *SUBJECT, "--timeout", "60s"]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(line, cwd=kit.path, env=kit.env, stdout=subprocess.DEVNULL, preexec_fn=heed) as command:
        wait_for("case")
        command.send_signal(getattr(signal, name))
    wait_for("down")
    assert log.read_text().split() == ["up", "case", "down"]


def test_a_teardown_that_hangs_is_cut_short(kit, monkeypatch):
    server(kit, teardown="time.sleep(600)")
    monkeypatch.setattr(supervisor, "TEARDOWN_SECONDS", 0.2)
    with supervisor.Supervisor(partial(LoadedSubject, SUBJECT[1], {}), kit.path) as running:
        running.start()
    assert running.notes == ["the subject's teardown did not end within 0.2 s, so the subject was killed"]
