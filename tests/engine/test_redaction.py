import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote

import pytest

from conformance.engine import redaction
from conformance.engine.display import show
from conformance.engine.errors import UsageError
from conformance.engine.machine_paths import portable
from conformance.engine.redaction import masked, redacted
from conformance.engine.results import CheckResult, Finding
from conformance.reports.snapshots import subject_folder
from conformance.runner.findings import FindingFiles
from conformance.runner.saving import command
from conformance.runner.session import Session
from conformance.runner.settings import Settings

SECRET = 'Zq8"wé/7Lm+41xTv\\90pRk'
SPILLING = """
    import os, sys, traceback
    os.environ.setdefault("LATE_TOKEN", "late-9Xk2mQ")
    def split(text, size, overlap):
        if "\\n" in text:
            print("using", os.environ["LATE_TOKEN"], "in", __file__, file=sys.stderr, flush=True)
            raise NameError(f"db://me:urlPw77@host/x {os.environ['MY_API_KEY']!r} {os.path.abspath(__file__)}")
        return [text[at : at + size] for at in range(0, max(1, len(text) - overlap), size - overlap) if text]
"""


@pytest.fixture(autouse=True)
def fresh(monkeypatch):
    monkeypatch.setattr(redaction, "_remembered", set())


@pytest.mark.parametrize(
    "shown",
    [
        "a,url=db://me:***@host/x,user=a@b",
        "redis://:***@host:6379",
        "db://host/x?password=***&a=b",
        "https://host/v1?key=***",
        "host=db password=*** user=me",
        "OSError: db://me:*** (m.py:3)",
        "cmd:env API_KEY=*** PGPASSWORD=*** OPENAI_KEY=*** node a.js",
        "cmd:env 'GH_TOKEN=***' AWS_SECRET_ACCESS_KEY=\"***\" a",
        "cmd:a --api-key *** --token=*** --password '***' --size 4",
        "Command '['a', '--key', '***']' failed",
        'Client(apiKey="***")',
        "{'api_key': '***', \"client_secret\": \"***\"}",
        r'"{\"password\": \"***\"}"',
        "Authorization: Basic *** and Bearer ***",
        "x-api-key: ***",
    ],
)
def test_what_stands_in_a_secrets_place_is_masked(shown):
    assert masked(shown.replace("***", "hunter2X")) == masked(shown) == shown


def test_a_password_may_hold_what_ends_a_url():
    assert masked("a,url=db://me:p@s/s@host/x,user=a@b") == "a,url=db://me:***@host/x,user=a@b"


@pytest.mark.parametrize(
    "text",
    [
        "http://host:80/@me and http://[::1]:80",
        'put  key="a1b2c3"  sort_key=name  max_tokens=512  tokenizer=gpt2',
        "write KEY=VALUE; --key-env DEEPSEEK_API_KEY; --api-key-file k.txt; api_key=$MINE",
        "USE_AUTH=true, a bearer token is missing",
        "1 true postgres password conformance-kit /tmp cl100k_base",
    ],
)
def test_ordinary_text_stays(text, monkeypatch):
    values = {"A_TOKEN": "1", "B_SECRET": "true", "PGPASSWORD": "postgres", "C_KEY": "conformance-9-password"}
    for name, value in (values | {"D_CREDENTIALS": "/tmp", "TOKEN_ENCODING": "cl100k_base"}).items():
        monkeypatch.setenv(name, value)
    assert masked(text) == text


@pytest.mark.parametrize(
    "spell",
    [str, repr, ascii, json.dumps, quote, lambda text: repr(text.encode()), lambda text: json.dumps(repr(text))],
)
def test_a_variables_value_is_masked_however_it_is_escaped(spell, monkeypatch):
    monkeypatch.setenv("STRIPE_SECRET", SECRET)
    assert masked(f"got {spell(SECRET)}.") == f"got {spell('MASK')}.".replace("MASK", "***")


def test_a_value_that_was_cut_short_is_masked(monkeypatch):
    monkeypatch.setenv("HF_TOKEN", SECRET)
    monkeypatch.setenv("DATABASE_URL", "db://me:p%40ss9word@host")
    assert masked(f"{SECRET[-9:]} and {SECRET[:9]} (m.py:1), p@ss9word") == "*** and *** (m.py:1), ***"
    assert masked(show(SECRET, 24)) == '"***…(2 more)…***"'
    assert str(UsageError(f"cannot load: {SECRET}")) == "cannot load: ***"


def test_a_case_and_what_quotes_it_stay_whole():
    text = f"db://me:drawn1@host {Path.cwd()}/a"
    finding = Finding("kind", f"lost {text} at db://me:real22@host", {"text": text}, (text,))
    check = redacted(CheckResult("a.b", "must", "FAIL", message=finding.message, findings=(finding,)))
    assert check.message == f"lost {text} at db://me:***@host"
    assert check.findings == (Finding("kind", check.message, {"text": text}, (text,)),)


def test_paths_are_shortened_and_a_subject_still_runs(tmp_path, monkeypatch):
    (here := tmp_path / "my project").mkdir()
    monkeypatch.chdir(here)
    (here / "adapter").touch(0o755)
    (tmp_path / "m.py").touch()
    said = f'File "{here}/src/m.py", File "{json.__file__}", {redaction.__file__}: POST /v1/chat, http://a/usr/bin'
    assert redacted(said) == (
        'File "src/m.py", File "json/__init__.py", conformance/engine/redaction.py: POST /v1/chat, http://a/usr/bin'
    )
    assert portable(f"py:{tmp_path}/m.py:split") == "py:../m.py:split"
    assert portable(f"cmd:env A=1 {shutil.which('sh')} -c :") == "cmd:env A=1 sh -c :"
    assert portable(f"cmd:'{here}/adapter' /no/such/file") == "cmd:'./adapter' /no/such/file"


@pytest.mark.parametrize("stdio", [False, True])
def test_no_output_of_a_run_holds_a_secret_or_an_absolute_path(kit, stdio):
    source, env = kit.write("m.py", SPILLING), {"MY_API_KEY": "env-4Hs8vB"}
    subject = f"py:{source}:split"
    if stdio:
        subject = f"cmd:env LATE_TOKEN=cmd-7Jd3wZ {sys.executable} -m conformance serve --subject {subject}"
    reports = ("--junit", "r.xml", "--html", "r.html", "--markdown", "r.md")
    common = ("chunking", "--subject", subject, "--baseline", kit.path / "known.json")
    runs = [kit.quick(*common[:3], "-k", "no-crash", *reports, env=env)]
    runs.append(kit.quick(*common, "-k", "no-crash", "--update-baseline", env=env))
    [finding] = runs[0].check("chunking.no-crash")["findings"]
    runs.append(kit(*shlex.split(finding["replay"])[1:], env=env))
    assert [ran.status for ran in runs] == [1, 0, 1] and (kit.path / finding["case"]).is_file()
    assert "db://me:***@host/x '***' m.py" in finding["message"] and "using *** in m.py" in finding["output"]
    files = [path for path in kit.path.rglob("*.*") if path.is_file() and path.suffix not in (".py", ".pyc")]
    said = {str(path): path.read_text(errors="replace") for path in files} | {
        id(ran): f"{ran.out}{ran.err}{ran.report}" for ran in runs
    }
    for hidden in ("urlPw77", "4Hs8vB", "9Xk2mQ", "7Jd3wZ", str(kit.path), sys.prefix):
        assert [place for place, text in said.items() if hidden in text] == [], hidden


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_key_that_only_the_subject_loads_from_its_env_file_is_hidden(tmp_path, encoding, capsys):
    lines = 'export SERVICE_API_KEY = "dot-5Gk1qT"  # ours\r\nnot a setting\r\nREGION=north-7\r\n'
    (tmp_path / ".env.local").write_text(lines, encoding)
    Session(Settings(subject="cmd:node adapter.mjs", cwd=str(tmp_path)))
    assert (redaction.masked("dot-5Gk1qT in north-7"), capsys.readouterr().err) == ("*** in north-7", "")


def test_pytests_messages_hold_no_secret(kit):
    kit.write("m.py", SPILLING)
    kit.write("conformance.toml", 'subject = "py:m.py:split"\nprofile = "quick"\njobs = 1\nk = "no-crash"')
    line = [sys.executable, "-m", "pytest", "--conformance"]
    env = kit.env | {"MY_API_KEY": "env-4Hs8vB"}
    said = subprocess.run(line, cwd=kit.path, env=env, capture_output=True, text=True).stdout
    assert "db://me:***@host/x '***' m.py" in said and not any(each in said for each in ("urlPw77", "4Hs8vB", "9Xk2mQ"))


def test_a_kit_faults_file_holds_no_secret_or_absolute_path(tmp_path):
    files = FindingFiles(Settings(subject="cmd:serve --token cmd-7Jd3wZ", out=str(tmp_path)))
    path = files.save_kit_fault(f'File "{json.__file__}": cmd-7Jd3wZ')
    assert path.read_text() == 'File "json/__init__.py": ***'


def test_the_replay_line_leaves_a_subject_with_a_secret_to_the_config_file():
    subject = "cmd:env API_KEY=cmd-7Jd3wZ serve"
    assert command(Settings(subject=subject, cwd="."), "replay") == "conformance replay"
    assert "API_KEY=***" in command(Settings(subject=subject), "replay")


def test_a_snapshots_folder_holds_no_secret_and_one_that_did_is_still_compared(kit):
    subject = "cmd:env API_KEY=cmd7Jd3wZ conformance serve"
    assert kit("snapshot", "digest", "--jobs", "1", "--subject", subject, "--update").status == 0
    [folder] = (kit.path / "snapshots").iterdir()
    assert "7Jd3wZ" not in folder.name
    folder.rename(folder.with_name(subject_folder(subject)))
    ran = kit("snapshot", "digest", "--jobs", "1", "--subject", subject)
    assert ran.having("PASS") == {"digest.snapshot"} and "7Jd3wZ" not in ran.out
