"""Calls every method through `conformance serve`, and leaves the lines of both sides in the file that it is given.

`released.txt` is what this wrote with release 29c200a.
"""

import contextlib
import shlex
import subprocess
import sys
import threading
from pathlib import Path


def converse(log):
    from conformance.subjects.stdio.remote import load

    subject = load(shlex.join([sys.executable, "-S", __file__, "tap", str(log)]))
    parts = subject.parts
    for text, size in ("é\n", 2), ("a", 0), ("", 1):
        with contextlib.suppress(Exception):
            parts["chunking"].split(text, size, 0)
    parts["digest"].digest({"b/é": b"\xff\0", "a": b""})
    session = parts["retrieval"].open("root", {"snake_case": None}, lambda request: {"vectors": [request]})
    session.status(), session.search({"query": "q"}), session.refresh(), session.close()
    pool = parts["pool"].open_pool({"api_key": "k"})
    pool.health(), pool.reserve(), pool.release()
    assert not hasattr(parts["pool"].open_pool({}), "release")
    core = parts["learning"]
    store = core.create_learning_store("file")
    store.record({"id": "a"}), store.adopt("a"), store.get("a"), store.list()
    core.recall_learning(items=[None], prompt="p", profile_id="a", workspace_id="b", session_id="c")
    core.recall_learning(session_id=None, workspace_id=None, profile_id=None, prompt="", items=[])
    core.build_learning_message(recalled=[{}], lane="l"), core.build_learning_message(recalled=[], lane=None)
    core.reconstruct_learning_delivery([1])
    subject.prepare()
    memory = parts["memory"].open_memory()
    memory.put("s", "k", "t", {}), memory.get("s", "k"), memory.update("s", "k", "u", {"index": False})
    memory.search("s", "q"), memory.list("s"), memory.delete("s", "k"), memory.clear("s")


def tap(log):
    command = [
        sys.executable,
        "-m",
        "conformance",
        "serve",
        "--subject",
        f"py:{Path(__file__).with_name('subject.py')}",
    ]
    child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def copy(source, target, side):
        for line in source:
            with Path(log).open("ab") as file:
                file.write(side + line)
            target.write(line)
            target.flush()

    threading.Thread(target=copy, args=(child.stdout, sys.stdout.buffer, b"< "), daemon=True).start()
    copy(sys.stdin.buffer, child.stdin, b"> ")


if __name__ == "__main__":
    {"converse": converse, "tap": tap}[sys.argv[1]](sys.argv[2])
