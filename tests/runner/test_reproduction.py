import json
import os
import subprocess
import sys
from functools import partial
from importlib import metadata

import pytest

from conformance.engine import codec
from conformance.engine.excerpts import path_in_script
from conformance.engine.judge import Tester
from conformance.engine.results import Finding
from conformance.engine.supervisor import Supervisor
from conformance.register import capabilities, get_suite
from conformance.runner.reproduction import reproduce
from conformance.subjects import LoadedSubject, versions

TEXT = {"text": "a'\"\\é", "size": 2, "overlap": 0}
STORE = """
import os, uuid
from conformance import from_factory

class Store:
    def __init__(self):
        self.items = {}
    async def put(self, scope, key, text, options):
        key = uuid.uuid4().hex
        self.items[scope, key] = {"id": key, "text": text, "by": os.environ.get("RELEASE", "1")}
        return key
    def get(self, scope, key):
        return self.items.get((scope, key))
    def list(self, scope):
        return [item for (owner, _), item in self.items.items() if owner == scope]
    def search(self, scope, query):
        return []
    def delete(self, scope, key):
        print("deleted", self.items.pop((scope, key))["id"] == key)
    update = clear = None

def opener():
    yield Store
    print("torn down")

subject = from_factory("memory", {"scratch": True}, opener)
"""
CHUNKER = """
import os, time
from conformance import from_factory

def make():
    def split(text, size, overlap):
        faulty = os.environ.get("RELEASE", "1") == "1"
        pieces = [text[at : at + 2] for at in range(0, len(text), 2)]
        {body}
    return split

subject = from_factory("chunking", {{}}, make)
"""
PUT = {"op": "put", "scope": "a", "key": "k", "item": 0}


@pytest.fixture
def reproduced(tmp_path):
    def reproduced(spec, check, case, kind="kind", limit=5.0, run=True):
        suite = get_suite(check.partition(".")[0])
        case = codec.decode(case, suite.case_type, "case")
        with Supervisor(partial(LoadedSubject, spec, {}), tmp_path) as supervisor:
            identity = supervisor.start()
            tester = Tester(suite, capabilities(suite, identity.capabilities))
            return reproduce(
                supervisor if run else None, identity, tester, case, check, Finding(kind, "what went wrong"), limit
            )

    return reproduced


def write_subject(folder, source):
    (folder / "mine.py").write_text(source, encoding="utf-8")


def run_without_kit(folder, script, release="1"):
    (folder / "blocked").mkdir(exist_ok=True)
    (folder / "blocked/conformance.py").write_text("raise ImportError('the kit was imported')", encoding="utf-8")
    (folder / "blocked/script.py").write_text(script, encoding="ascii")
    env = os.environ | {"PYTHONPATH": "", "RELEASE": release}
    return subprocess.run([sys.executable, "-B", folder / "blocked/script.py"], capture_output=True, text=True, env=env)


def test_a_script_that_states_the_rule_fails_until_the_fault_is_fixed(tmp_path, reproduced):
    write_subject(tmp_path, CHUNKER.format(body="return pieces[faulty:]"))
    script = reproduced("py:mine.py:subject", "chunking.no-loss", TEXT, run=False).snippet
    assert "do not cover the text" in run_without_kit(tmp_path, script).stderr
    assert run_without_kit(tmp_path, script, release="2").returncode == 0


def test_a_recording_does_not_pass_when_other_replies_change(tmp_path, reproduced):
    write_subject(tmp_path, STORE)
    steps = [PUT, *({"op": op, "scope": "a", "item": 0} for op in ("search", "delete"))]
    script = reproduced("py:mine.py:subject", "memory.search-finds", {"steps": steps}).snippet
    assert str(tmp_path) not in script
    for release in "12":
        done = run_without_kit(tmp_path, script, release)
        assert done.returncode == 1 and "Traceback" not in done.stderr, done.stderr
        assert "FAIL memory.search-finds" in done.stderr and "what went wrong" in done.stderr
        # The id is the one that this run made up.
        assert "deleted True" in done.stdout and done.stdout.endswith("torn down\n")


@pytest.mark.parametrize(
    ("body", "check", "kind", "ending"),
    [
        ("return text", "no-crash", "malformed", "# gave "),
        ("os._exit(3)", "no-crash", "dies", "# no reply"),
        ("time.sleep(60 * faulty)", "terminates", "hang", "# no reply"),
    ],
)
def test_what_no_rule_would_notice_is_recorded(tmp_path, reproduced, body, check, kind, ending):
    write_subject(tmp_path, CHUNKER.format(body=body))
    script = reproduced("py:mine.py:subject", f"chunking.{check}", TEXT, kind, 0.5).snippet
    assert f"r1 = show(split, {TEXT['text']!a}, 2, 0)  {ending}" in script
    done = run_without_kit(tmp_path, script, release="2")
    assert done.returncode and f"FAIL chunking.{check}" in done.stderr


def test_a_script_names_a_file_without_its_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert path_in_script(str(tmp_path / "a/tokenizer.json")) == "a/tokenizer.json"
    assert path_in_script(str(tmp_path.parent / "tokenizer.json")) == "tokenizer.json"


def test_the_users_code_gets_no_script_but_its_libraries_versions_even_if_it_dies(tmp_path, reproduced, monkeypatch):
    (tmp_path / "theirs.py").touch()
    monkeypatch.setattr(versions, "_distributions", lambda: {"theirs": ["pytest"], "msgspec": ["msgspec"]})
    write_subject(tmp_path, "import os, theirs\ndef split(text, size, overlap): os._exit(1)")
    made = reproduced("py:mine.py:split", "chunking.no-crash", TEXT, "dies")
    assert (made.snippet, made.versions) == (None, {"pytest": metadata.version("pytest")})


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


def test_a_recording_has_the_cases_calls_only_and_what_the_caller_changed(tmp_path, reproduced):
    write_subject(tmp_path, STORE)
    steps = [PUT, {"op": "tamper", "scope": "a", "item": 0}]
    script = reproduced("py:mine.py:subject", "memory.own-copies", {"steps": steps}).snippet
    assert script.count("show(open_memory)") == 1
    done = run_without_kit(tmp_path, script)
    assert "'text': 'tampered'" in done.stdout and "Traceback" not in done.stderr, done.stderr
