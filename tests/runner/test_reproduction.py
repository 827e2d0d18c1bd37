import json
import os
import subprocess
import sys
from functools import partial
from importlib import metadata

import pytest

from conformance.engine import codec
from conformance.engine.judge import Tester
from conformance.engine.supervisor import Supervisor
from conformance.runner.reproduction import reproduce
from conformance.subjects import LoadedSubject
from conformance.suites import capabilities, get_suite

TEXT = {"text": "a'\"\\é", "size": 2, "overlap": 0}
SPANS = "[(at, at + 2) for at in range(0, len(text) - FAULTY, 2)]"
PIECES = "[text[at : at + 2] for at in range(0, len(text), 2)]"
STORE = """
import dataclasses, uuid

@dataclasses.dataclass
class Item:
    id: str
    text: str

class Store:
    def __init__(self):
        self.items = {}
    async def put(self, scope, key, text, options):
        key = uuid.uuid4().hex
        self.items[scope, key] = Item(key, text)
        return key
    async def get(self, scope, key):
        return self.items.get((scope, key))
    async def list(self, scope):
        return [item for (owner, _), item in self.items.items() if owner == scope]
    async def search(self, scope, query):
        return [item for item in await self.list(scope) if item.text == query and not (FAULTY and HIDES)]
    async def delete(self, scope, key):
        if HIDES or not FAULTY:
            self.items.pop((scope, key), None)

async def subject():
    return Store()

subject.__name__ = "open_memory"
"""
ENGINE = """
import pathlib

class Session:
    def __init__(self, root, embed):
        self.phase = "ready"
        for path in sorted(pathlib.Path(root).iterdir()):
            if FAULTY or path.name != ".env":
                assert embed({"inputs": [{"id": path.name, "text": path.read_text()}]})["vectors"]
    def status(self):
        counts = "eligible_files indexed_files failed_files indexed_chunks queue_depth vector_records vector_bytes"
        return {"phase": self.phase, **dict.fromkeys(counts.split(), 0)}
    def search(self, request):
        return {"hits": []}
    def close(self):
        self.phase = "closed"

class subject:
    def open(self, root, options, embed):
        return Session(root, embed)
"""
PUT = {"op": "put", "scope": "a", "key": "k", "item": 0}


def chunker(body):
    return f"def subject(text, size, overlap):\n    {body}\n"


@pytest.fixture
def reproduced(tmp_path):
    def reproduced(spec, check, case, limit=5.0, run=True):
        suite = get_suite(check.partition(".")[0])
        case = codec.decode(case, suite.case_type, "case")
        with Supervisor(partial(LoadedSubject, spec, {}), tmp_path) as supervisor:
            identity = supervisor.start()
            tester = Tester(suite, capabilities(suite, identity.capabilities))
            return reproduce(supervisor if run else None, identity, tester, case, check, limit)

    return reproduced


def write_subject(folder, source, faulty):
    (folder / "mine.py").write_text(f"import os, sys, time\nFAULTY = {faulty}\n{source}", encoding="utf-8")


def run_without_kit(folder, script):
    (folder / "blocked").mkdir(exist_ok=True)
    (folder / "blocked/conformance.py").write_text("raise ImportError('the kit was imported')", encoding="utf-8")
    (folder / "blocked/script.py").write_text(script, encoding="ascii")
    env = os.environ | {"PYTHONPATH": ""}
    return subprocess.run([sys.executable, "-B", folder / "blocked/script.py"], capture_output=True, text=True, env=env)


FAULTS = {
    "NumPy spans": (
        "import numpy\n" + chunker(f"return numpy.array({SPANS}).clip(0, len(text))"),
        *("chunking.offsets-cover", TEXT, "AssertionError: the offsets miss"),
    ),
    "async objects, by keyword": (
        "from types import SimpleNamespace\nclass subject:\n    async def split(self, text, *, size, overlap):\n"
        f"        for start, end in {SPANS}:\n            yield SimpleNamespace(text=text[start:end])",
        *("chunking.no-loss", TEXT, "do not cover the text"),
    ),
    "a crash": (
        chunker(f"1 / (1 - FAULTY); return {PIECES}"),
        *("chunking.no-crash", TEXT | {"other": TEXT}, "ZeroDivisionError"),
    ),
    "a malformed reply": (
        chunker(f"return text if FAULTY else {PIECES}"),
        "chunking.no-crash",
        TEXT,
        "must return a list",
    ),
    "a quiet death": (chunker(f"FAULTY and os._exit(0); return {PIECES}"), "chunking.no-crash", TEXT, "FAIL chunking"),
    "a hang": (chunker(f"time.sleep(60 * FAULTY); return {PIECES}"), "chunking.terminates", TEXT, "Timeout"),
    "a digest": (
        "import hashlib\ndef subject(files):\n"
        "    return hashlib.sha256(b''.join(k.encode() + b'\\0' + v + b'\\0' * (1 - FAULTY) for k, v in files.items()))"
        ".hexdigest()",
        *("digest.formula", {"files": [{"path": "é", "content": "x"}]}, "it must be"),
    ),
    "an async store": (
        STORE + "HIDES = False",
        *("memory.deletes", {"steps": [PUT, {"op": "delete", "scope": "a", "item": 0}]}, "AssertionError"),
    ),
    "generated ids": (
        STORE + "HIDES = True",
        *("memory.search-finds", {"steps": [PUT, {"op": "search", "scope": "a", "item": 0}]}, "FAIL memory.search"),
    ),
    "files and a callback": (
        ENGINE,
        "retrieval.no-egress",
        {
            "steps": [
                *({"op": "write", "path": name, "content": f"in {name}"} for name in (".env", "a.md")),
                {"op": "open"},
            ]
        },
        "FAIL retrieval.no-egress",
    ),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_script_fails_without_the_kit_until_the_fault_is_fixed(tmp_path, reproduced, name):
    source, check, case, words = FAULTS[name]
    write_subject(tmp_path, source, True)
    script = reproduced("py:mine.py:subject", check, case, 0.5 if name == "a hang" else 5).snippet
    failed = run_without_kit(tmp_path, script)
    assert failed.returncode == 1
    assert words in failed.stderr, script
    write_subject(tmp_path, source, False)
    fixed = run_without_kit(tmp_path, script)
    assert fixed.returncode == 0, fixed.stderr


def test_a_rule_is_stated_without_running_anything(tmp_path, reproduced):
    write_subject(tmp_path, chunker(f"open('called', 'w').close(); return iter({SPANS})"), True)
    script = reproduced("py:mine:subject", "chunking.no-loss", TEXT, run=False).snippet
    assert not (tmp_path / "called").exists()
    (tmp_path / "mine.py").write_text(chunker("return iter([(0, 2)])"), encoding="utf-8")
    assert "do not cover the text" in run_without_kit(tmp_path, script).stderr


def test_versions_name_what_the_subject_loaded_even_if_it_dies(tmp_path, reproduced):
    write_subject(tmp_path, "import iniconfig\n" + chunker("import msgspec, pluggy; os._exit(1)"), True)
    versions = reproduced("py:mine.py:subject", "chunking.no-crash", TEXT).versions
    assert versions == {name: metadata.version(name) for name in ("iniconfig", "msgspec", "pluggy")}


def test_the_messages_repeat_a_stdio_subjects_death(tmp_path, reproduced):
    (tmp_path / "adapter.py").write_text(
        "import json, sys\n"
        "for request in map(json.loads, sys.stdin):\n"
        "    if 'text' in request['params']:\n"
        "        sys.exit(ascii(request['params']['text']))\n"
        "    hello = {'protocolVersion': 1, 'contracts': ['chunking']}\n"
        "    print(json.dumps({'id': request['id'], 'result': hello}), flush=True)\n",
        encoding="utf-8",
    )
    messages = reproduced(f'cmd:"{sys.executable}" adapter.py', "chunking.no-crash", TEXT).messages
    assert [json.loads(line)["method"] for line in messages] == ["initialize", "chunking.split"]
    piped = subprocess.run(
        [sys.executable, tmp_path / "adapter.py"], input="\n".join(messages), capture_output=True, text=True
    )
    assert piped.stderr.strip() == ascii(TEXT["text"])
