import json
import os
import ssl
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conformance.engine.errors import UsageError
from conformance.tiers import scripted
from conformance.tiers.dsh.harness.build import Dsh, normal_version
from conformance.tiers.dsh.harness.log import read_log
from conformance.tiers.local import QuietHandler, execute, serving
from conformance.tiers.route import Route
from conformance.tiers.sanitize import sanitize
from conformance.tiers.scripted import MODEL, Reply, ScriptedModel, ToolCall, Trouble

MESSAGE = {"role": "user", "content": [{"type": "text", "text": "a default"}], "source": {"kind": "test"}}


@pytest.fixture(scope="module", params=["wheel", "rc8"])
def dsh(request, need):
    if request.param == "wheel":
        return Dsh.locate(None)
    return Dsh.locate(need(os.environ.get("CONFORMANCE_DSH_RC8"), "CONFORMANCE_DSH_RC8, as `tox -e assembly` sets it"))


@pytest.fixture
def run(dsh, tmp_path, monkeypatch):
    """Also holds every run to leaving no folder and no process."""
    (scratch := tmp_path / "scratch").mkdir()
    (workspace := tmp_path / "work").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))

    def run(model, recall=lambda _: MESSAGE, timeout=90):
        route = Route(model.route.base_url, "asked-for", model.route.api_key)
        return dsh.run("Say hi", workspace=workspace, route=route, recall=recall, timeout=timeout)

    before = set(psutil.Process().children(recursive=True))
    yield run
    assert not [*scratch.iterdir(), *workspace.iterdir()]
    assert set(psutil.Process().children(recursive=True)) <= before


@pytest.mark.assembly
def test_the_message_comes_once_before_the_prompt_and_no_tool_runs(run, tmp_path):
    def answer(request):
        call = ToolCall("bash", {"command": "echo hi > made", "description": "Make a file"})
        return Reply("hi") if request.messages[-1].role == "tool" else Reply("", (call,))

    steps = []
    with ScriptedModel(answer) as model:
        done = run(model, lambda step: steps.append(step) or MESSAGE)
    first, second = model.requests
    assert (done.exit_status, done.stdout, done.model) == (0, "hi\n", MODEL)
    assert [message.text for message in first.messages[1:3]] == ["a default", "Say hi"]
    assert "Tools do not run" in second.messages[-1].text
    assert not [key for key in first.body if key.startswith("dsh_")]
    assert [(s.prompt, s.profile, s.session) for s in steps] == [("Say hi", "headless", done.session_id)]
    assert str(tmp_path) not in json.dumps(sanitize([done.events, done.session_file, done.command], done.paths))


@pytest.mark.assembly
@pytest.mark.parametrize("kind", [500, "cut"])
def test_dsh_does_not_retry(run, kind):
    with ScriptedModel(lambda _: Trouble(kind)) as model:
        done = run(model)
    assert (done.exit_status, len(model.requests)) == (1, 1)
    assert done.events[-1]["data"]["reason"]["kind"] == "error"


@pytest.mark.assembly
def test_an_error_in_recall_is_raised_and_no_model_is_asked(run):
    with ScriptedModel(lambda _: Reply("hi")) as model, pytest.raises(ZeroDivisionError):
        run(model, lambda _: 1 / 0)
    assert not model.requests


@pytest.mark.assembly
def test_dsh_reaches_a_private_server_through_the_users_proxy(tmp_path, monkeypatch, program):
    """dsh sends no loopback address to a proxy. This name is too long for DNS, so only our proxy is asked for it."""
    host = f"{'m' * 64}.test"
    cert, key, tunnels = tmp_path / "cert.pem", tmp_path / "key.pem", []
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    request += f" -addext subjectAltName=DNS:{host}"
    subprocess.run(
        [program("openssl"), *request.split(), "-out", cert, "-keyout", key], check=True, capture_output=True
    )
    (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(cert, key)

    class Proxy(QuietHandler):
        def do_CONNECT(self):
            tunnels.append(self.path)
            self.send_response(200)
            self.end_headers()
            inner = type("Inner", (scripted._Handler,), {"model": model})
            with tls.wrap_socket(self.connection.dup(), server_side=True) as secured:
                inner(secured, self.client_address, self.server)

    with ScriptedModel(lambda _: Reply("hi")) as model, serving(Proxy) as proxy:
        for name in ("NODE_EXTRA_CA_CERTS", "NO_PROXY", "no_proxy", "http_proxy", "https_proxy"):
            monkeypatch.delenv(name, raising=False)
        for name, value in {"HTTPS_PROXY": proxy, "HTTP_PROXY": proxy, "SSL_CERT_FILE": str(cert)}.items():
            monkeypatch.setenv(name, value)
        route = Route(f"https://{host}/v1", "m", "a-placeholder")
        done = Dsh.locate(None).run("Say hi", workspace=tmp_path, route=route, recall=lambda _: MESSAGE, timeout=90)
    assert (done.stdout, tunnels) == ("hi\n", [f"{host}:443"]), done.stderr
    assert model.requests[0].messages[1].text == "a default"


@settings(derandomize=True, database=None, max_examples=60, deadline=None)
@given(
    st.lists(st.text("aé\u2028\n", max_size=4), min_size=1, max_size=4),
    st.sampled_from(["\n", "\r\n", "\n\n"]),
    st.sampled_from([b"", b"5\n", b"[{}]\n", b'{"a', b"\xff\n", b"[" * 5000]),
    st.integers(1, 8),
)
def test_a_torn_log_gives_its_whole_frames(tmp_path_factory, texts, line_end, tail, cut):
    import zstandard

    events = [{"text": text} for text in texts]
    frames = [zstandard.compress((json.dumps(event, ensure_ascii=False) + line_end).encode()) for event in events]
    path = tmp_path_factory.getbasetemp() / "session.jsonl.zstd"
    path.write_bytes(b"".join([*frames, zstandard.compress(tail)]))
    assert read_log(path) == events
    path.write_bytes(b"".join(frames)[:-cut])
    assert read_log(path) in (events[:-1], events)


def test_an_interrupted_run_ends_its_process(tmp_path):
    (cancelled := threading.Event()).set()
    sleeper = [sys.executable, "-c", "import time; time.sleep(600)"]
    assert execute(sleeper, tmp_path, {}, 600, cancelled).exit_status is None


def test_the_deadline_ends_a_process(tmp_path):
    assert execute([sys.executable, "-c", "import time; time.sleep(600)"], tmp_path, {}, 0.2).exit_status is None


def test_a_wrong_path_names_the_cause(tmp_path):
    with pytest.raises(UsageError, match="holds no dsh"):
        Dsh.locate(str(tmp_path))
    with pytest.raises(UsageError, match="no such file"):
        Dsh.locate(str(tmp_path / "dsh"))


def test_a_missing_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "deepseek_harness_runtime", None)
    with pytest.raises(UsageError, match=r"pip install '\.\[dsh\]'"):
        Dsh.locate(None)


@pytest.mark.parametrize(("task", "profile"), [("--help", "headless"), (" ", "headless"), ("hi", "../x")])
def test_what_dsh_would_misread_is_refused(task, profile):
    with pytest.raises(UsageError, match=r"the task|the profile"):
        Dsh((), {}, "").run(task, workspace=Path(), profile=profile, route=None, recall=None, timeout=1)


def test_both_spellings_of_a_version_are_one():
    assert {normal_version(v) for v in ("0.2.1-rc.2", "0.2.1rc2", "dsh-v0.2.1-rc.2")} == {"0.2.1rc2"}


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for Node is a shell script")
def test_a_node_on_which_dsh_cannot_boot_is_named(tmp_path, monkeypatch):
    (tmp_path / "bin.js").touch()
    (tmp_path / "node").write_text("#!/bin/sh\necho v22.9.0\n")
    (tmp_path / "node").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UsageError, match=r"needs Node 22\.19 or later"):
        Dsh.locate(str(tmp_path / "bin.js"))
