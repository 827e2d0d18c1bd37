import json

import jsonschema
import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conformance.contracts.values import MalformedReply
from conformance.schemas import schemas
from conformance.schemas.protocol import message_types
from conformance.subjects.stdio.peer import parse_line

ADAPTER = """
    import hashlib, base64, json, os, subprocess, sys, time
    {start}
    for line in sys.stdin:
        request, result = json.loads(line), None
        if request["method"] == "initialize":
            result = {{"protocolVersion": {version}, "contracts": ["digest"]}}
        elif request["method"] == "digest.digest":
            files = sorted((f["path"].encode(), base64.b64decode(f["base64"])) for f in request["params"]["files"])
            if any(b"\\r" in content for _, content in files):
                {misdeed}
            result = hashlib.sha256(b"".join(b"%s\\0%s\\0" % file for file in files)).hexdigest()
        print(json.dumps({{"jsonrpc": "2.0", "id": request["id"], "result": result}}), flush=True)
"""
# The methods that the reference does without, or refuses in the fixed cases.
OPTIONAL = """
    from conformance.reference import history, ingestion, memory, vectors
    from conformance.reference.documents import split_document
    count_tokens = lambda text: len(text)
    clean = lambda text: text
    def split(text, size, overlap):
        return list(text)
    def open_history():
        store = history.open_history()
        store.second_client = lambda: None
        return store
    def open_index(embed):
        index = ingestion.open_index(embed)
        index.close = lambda: None
        return index
    def open_memory():
        store = memory.open_memory()
        store.reopen = lambda: None
        store.list_scopes = lambda: [scope for scope, _ in store.texts]
        return store
    def open_vectors(dimension):
        store = vectors.Store(dimension)
        store.add = store.upsert
        store.second_client = lambda: None
        return store
"""
# Copies the conversation into a file.
TAP = """
    import subprocess, sys, threading
    child = subprocess.Popen(sys.argv[1:], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    log = open("talk.jsonl", "ab", buffering=0)
    def copy(source, target, side):
        for line in source:
            log.write(side + line)
            target.write(line)
            target.flush()
    threading.Thread(target=copy, args=(child.stdout, sys.stdout.buffer, b"<"), daemon=True).start()
    copy(sys.stdin.buffer, child.stdin, b">")
"""


def adapter(kit, start="", version=1, misdeed="pass"):
    kit.write("adapter.py", ADAPTER.format(start=start, version=version, misdeed=misdeed))
    return "--subject", "cmd:python -S adapter.py"


@pytest.mark.integration
@pytest.mark.nightly
def test_the_reference_gets_the_same_verdicts_in_process_and_served(kit):
    # Snapshots hold the fixed cases' reports, which are compared below.
    words = ("--strict", "-k", "not snapshot")
    here, there = kit.quick(*words), kit.quick(*words, "--subject", "cmd:conformance serve")
    assert (here.status, there.status) == (0, 0), there.out
    assert {c["id"]: c["verdict"] for c in here.report["checks"]} == {
        c["id"]: c["verdict"] for c in there.report["checks"]
    }
    fixed = [suite["fixed"] for suite in here.report["suites"]]
    assert all(fixed) and fixed == [suite["fixed"] for suite in there.report["suites"]]


def test_a_served_subject_that_this_machine_cannot_run_is_unproven(kit):
    kit.write(
        "mine.py",
        """
        from conformance.contracts.values import Unavailable
        def digest(files):
            raise Unavailable("no such device here")
        """,
    )
    ran = kit.quick("--subject", "cmd:conformance serve --subject py:mine.py:digest")
    assert (ran.status, ran.having("FAIL")) == (3, set())
    assert ran.check("digest.formula")["message"].endswith("could not be judged: no such device here")


@pytest.mark.integration
def test_every_message_of_a_real_conversation_fits_its_schema(kit):
    kit.write("tap.py", TAP)
    assert kit("snapshot", "--update", "--subject", "cmd:python tap.py conformance serve", "--jobs", "1").status == 0
    kit.write("optional.py", OPTIONAL)
    tapped = "cmd:python tap.py conformance serve --subject py:optional.py"
    assert kit("snapshot", "--update", "--subject", tapped, "--jobs", "1", "--cap", "size_unit=token").report
    definitions, asked, seen = schemas()["protocol.schema.json"]["$defs"], {}, {}
    for line in (kit.path / "talk.jsonl").read_text().splitlines():
        side, message = line[0], json.loads(line[1:])
        if "method" in message:
            asked[side, message["id"]] = message["method"]
            seen[f"{message['method']}.request"] = message
        else:
            method = asked["<" if side == ">" else ">", message["id"]]
            seen["error" if "error" in message else f"{method}.reply"] = message
    assert seen.keys() == {"error", *(f"{name}.{side}" for name in message_types() for side in ("request", "reply"))}
    for name, message in seen.items():
        jsonschema.Draft202012Validator({"$ref": f"#/$defs/{name}", "$defs": definitions}).validate(message)


@pytest.mark.parametrize(
    ("misdeed", "check", "words"),
    [
        ("sys.exit('last words')", "no-crash", "exited with status 1"),
        ("print('debug', flush=True)", "no-crash", "send logs to stderr"),
        ("request['id'] = 0", "no-crash", "must repeat the id"),
        pytest.param("time.sleep(60)", "terminates", "no answer within", marks=pytest.mark.nightly),
    ],
)
@pytest.mark.integration
def test_a_misdeed_is_shrunk_and_the_process_restarted(kit, misdeed, check, words):
    ran = kit.quick(*adapter(kit, misdeed=misdeed), "--timeout", "1s")
    assert ran.having("FAIL") == {f"digest.{check}"}
    assert words in ran.check(f"digest.{check}")["message"]
    assert [file["content"] for file in ran.case(f"digest.{check}")["files"]] == ["\r"]
    assert ("last words" in ran.out) == ("last words" in misdeed)
    assert ran.check("digest.formula")["examples"] > 20


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"start": "print('Listening...')"}, '"Listening..." to stdout'),
        ({"start": "sys.stdout.write('x' * 2**27 + 'x'); time.sleep(60)"}, "over 128 MiB"),
        ({"start": "sys.exit('no licence')"}, "no licence"),
        ({"version": 2}, "protocolVersion 2"),
    ],
)
def test_a_bad_start_says_what_to_change(kit, options, error):
    ran = kit("run", *adapter(kit, **options))
    assert ran.status == 2
    assert error in ran.err


def test_a_missing_program_is_named(kit):
    assert '"no-such-program" cannot be started' in kit("run", "--subject", "cmd:no-such-program x").err


def test_no_grandchild_is_left_behind(kit):
    start = "open('pid', 'w').write(str(subprocess.Popen(['sleep', '60']).pid))"
    assert kit.quick(*adapter(kit, start=start)).status == 0
    pid = int((kit.path / "pid").read_text())
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


@settings(derandomize=True, database=None)
@given(st.binary() | st.text().map(lambda text: json.dumps({"id": text}).encode() + b"\r\n"))
def test_any_line_is_a_message_or_a_clear_error(line):
    try:
        message = parse_line(line)
    except MalformedReply as error:
        assert "stdout" in str(error) or "UTF-8" in str(error)
    else:
        assert message == (json.loads(line) if line.strip() else None)


def test_an_adapter_that_always_breaks_the_protocol_is_not_restarted_for_every_case(kit):
    kit.write(
        "adapter.py", ADAPTER.format(start="", version=1, misdeed="print('noise')").replace("if any(", "if 1 or any(")
    )
    ran = kit("run", "--subject", "cmd:python -S adapter.py", "--jobs", "1")
    [suite] = ran.report["suites"]
    assert "broke the protocol" in suite["unproven"][0]
    assert suite["cases"] < 100
