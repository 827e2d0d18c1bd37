"""A report never replaces a file of the user's, and a command that ends without one leaves none of an earlier run."""

import errno
import json
import os
import signal
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from msgspec.structs import replace

from conformance import cli
from conformance.engine import codec
from conformance.engine.results import Report
from conformance.reports import FORMATS
from conformance.reports.merge import compare
from conformance.runner.interruption import finishing
from conformance.runner.saving import save_reports
from conformance.runner.settings import Settings

NAMES = {name: f"r.{name}" for name in FORMATS}
FLAGS = [word for name, path in NAMES.items() for word in (f"--{name}", path)]
CONFIG = "".join(f'{name} = "{path}"\n' for name, path in NAMES.items())
SIGNALLING = """
    import os, signal, time
    os.kill(os.getppid(), signal.{})
    time.sleep(1)
    from conformance.reference.digest import digest
"""
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and modes")


@pytest.fixture(autouse=True)
def green(kit, root, monkeypatch):
    monkeypatch.chdir(kit.path)
    report = codec.read(root / "tests/released/project/report.json", Report)
    save_reports(report, Settings(**NAMES))
    assert report.verdict == "PASS" and left(kit) == set(FORMATS)
    return report


@pytest.fixture
def main(monkeypatch):
    """The real entry point, in this process."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    before = {number: signal.getsignal(number) for number in numbers}

    def main(*words):
        monkeypatch.setattr(sys, "argv", ["conformance", *words])
        with pytest.raises(SystemExit) as ending:
            cli.main()
        return ending.value.code

    yield main
    for number, handler in before.items():
        signal.signal(number, handler)


def left(kit):
    return {name for name, path in NAMES.items() if (kit.path / path).exists()}


@pytest.mark.parametrize("configured", [False, True])
@pytest.mark.parametrize("line", ["run --sed 1", "run --seed x", "rnu", "run --subject=", "shrink"])
def test_bad_usage_leaves_no_report(kit, main, line, configured):
    if configured:
        kit.write("conformance.toml", CONFIG)
    assert main(*line.split(), *([] if configured else FLAGS)) == 2
    assert not left(kit)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("conformance.toml", f'subject = "py:missing.py"\n{CONFIG}'),
        ("conformance.toml", f"sead = 1\n{CONFIG}"),
        ("conformance.toml", f"subject = not toml\n{CONFIG}"),
        ("pyproject.toml", f"[project\n[tool.conformance]\n{CONFIG}"),
        ("pyproject.toml", f"[tool.conformance-kit]\n{CONFIG}"),
        (".conformance.toml", CONFIG),
    ],
)
def test_a_bad_config_leaves_no_report(kit, main, monkeypatch, name, text):
    kit.write(name, text)
    monkeypatch.chdir(kit.write("below/file", "").parent)
    assert main("run") == 2
    assert not left(kit)


def test_a_comparison_goes_too(kit, main, green):
    save_reports(compare([green, replace(green, subject="other")]), Settings(**NAMES))
    assert main("report", "missing.json", *FLAGS) == 2
    assert not left(kit)


def test_only_what_the_command_would_replace_is_removed(kit, main, monkeypatch):
    kit.write("conformance.toml", CONFIG)
    assert main("run", *FLAGS, "--help") == 0
    assert main("verify", "missing.json") == main("list", "-k", "nothing-like-it") == 2
    assert main("report", "./r.json", "missing.json", "--json=r.json") == 2
    assert left(kit) == set(FORMATS)
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(kit.path / "r.markdown"))
    assert main("run", "--sed", "--json", "other.json") == 2
    assert left(kit) == {"json", "markdown"}


def test_a_file_that_is_no_report_of_ours_stays(kit, main):
    mine = {
        "json": json.dumps({"schemaVersion": 1, "known": []}),
        "junit": '<?xml version="1.0"?><testsuites name="pytest tests"/>',
        "html": "<!doctype html><h1>Mine</h1>",
        "markdown": "## Conformance notes",
    }
    for name, text in mine.items():
        kit.write(NAMES[name], text)
    assert main("run", "--sed", *FLAGS) == 2
    assert {name: (kit.path / NAMES[name]).read_text() for name in mine} == mine


@posix
def test_a_report_that_is_written_again_keeps_its_link_and_mode(kit, main):
    (kit.path / "r.junit").chmod(0o600)
    (kit.path / "link.xml").symlink_to("r.junit")
    assert main("report", "r.json", "--junit", "link.xml") == 0
    assert (kit.path / "link.xml").is_symlink() and (kit.path / "r.junit").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("run --baseline known.json --json known.json", "is an input"),
        ("run --baseline new.json --update-baseline --json sub/../new.json", "is an input"),
        ("run --subject py:m.py:split --html m.py", "is no report"),
        ("run --markdown conformance.toml", "is no report"),
        ("snapshot --corpus r.markdown --markdown ./r.markdown", "is an input"),
        ("replay known.json --junit=link", "is an input"),
        ("report r.json --html hard", "is an input"),
        ("report r.json --json r.json", "is an input"),
        ("verify r.json --json r.json", "is an input"),
        ("run --json new --html ./new", "the file of --json"),
        ("run --json configured.xml", "the file of --json"),
        ("list --json m.py", "is no report"),
        ("mutants digest --json link", "is no report"),
        ("live --json known.json", "is no report"),
    ],
)
@posix
def test_an_output_that_would_cost_a_file_is_refused(kit, main, capsys, line, cause):
    kit.write("known.json", '{"schemaVersion": 1, "known": []}')
    kit.write("m.py", "raise SystemExit('it was loaded')")
    kit.write("conformance.toml", 'junit = "configured.xml"')
    (kit.path / "link").symlink_to("known.json")
    (kit.path / "hard").hardlink_to("r.json")
    before = {path: path.read_bytes() for path in kit.path.iterdir() if path.is_file()}
    assert main(*line.split()) == 2
    assert cause in capsys.readouterr().err
    assert {path: path.read_bytes() for path in kit.path.iterdir() if path.is_file()} == before


def test_a_configured_output_is_refused_too(kit, main, capsys):
    kit.write("conformance.toml", 'json = "known.json"\nbaseline = "known.json"')
    assert main("run", "--update-baseline") == 2 and "is an input" in capsys.readouterr().err


def test_an_empty_file_a_device_and_an_earlier_list_may_be_written(kit, main):
    kit.write("empty", "")
    assert main("list", "digest", "--json", "empty") == main("list", "digest", "--json", "empty") == 0
    assert main("report", "r.json", "--json", os.devnull, "--junit", os.devnull) == 0


def test_a_mistake_in_the_options_shows_no_secret(main, capsys):
    assert main("serve", "--subject", "cmd:env", "API_KEY=hunter2", "server") == 2
    assert "API_KEY=***" in capsys.readouterr().err


def test_junit_counts_skipped_checks_only_on_suites(kit):
    root = ElementTree.parse(kit.path / "r.junit").getroot()
    assert "skipped" not in root.attrib and int(root[0].get("skipped")) > 0


@posix
@pytest.mark.parametrize(("name", "status", "reports"), [("SIGKILL", -9, set()), ("SIGHUP", 130, set(FORMATS))])
def test_a_signal_leaves_no_green_report(kit, name, status, reports):
    kit.write("mine.py", SIGNALLING.format(name))
    line = [sys.executable, "-m", "conformance", "run", "--jobs", "1", "--subject", "py:mine.py:digest", *FLAGS]
    done = subprocess.run(line, timeout=100, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL))
    assert (done.returncode, left(kit)) == (status, reports)
    assert not reports or json.loads((kit.path / "r.json").read_text())["partial"]


@posix
def test_a_hangup_waits_for_saving_and_stays_ignored_under_nohup(main):
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    assert main("list", "digest") == 0 and signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    signal.signal(signal.SIGHUP, signal.default_int_handler)
    with finishing():
        signal.raise_signal(signal.SIGHUP)
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGHUP)


@pytest.mark.parametrize(("number", "status"), [(errno.ENOSPC, 2), (errno.EBADF, 3)])
def test_a_full_disk_is_no_fault_of_the_kit(main, monkeypatch, capsys, number, status):
    def fail(*args, **kwargs):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr("conformance.runner.run.run", fail)
    assert main("run") == status
    error = capsys.readouterr().err
    assert ("free some space" in error, "a fault in conformance-kit" in error) == (status == 2, status == 3)
