import json
import os
import shutil
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
os.environ.update(DO_NOT_TRACK="1", LANGSMITH_TRACING="false", HF_HUB_DISABLE_TELEMETRY="1")
os.environ.update(HAYSTACK_TELEMETRY_ENABLED="False", ANONYMIZED_TELEMETRY="False", ORT_DISABLE_TELEMETRY="1")
os.environ.update(GOTOOLCHAIN="local", GOFLAGS="-mod=mod", GOPROXY="off", GOTELEMETRY="off", CGO_ENABLED="0")

CHUNKER = """
    import html, os, re, time
    from conformance.contracts.values import Unavailable
    calls = []
    def split(text, size, overlap):
        calls.append(text)
        {misdeed}
        if not 0 <= overlap < size:
            raise ValueError("bad options")
        chunks = [text[at : at + size] for at in range(0, max(1, len(text) - overlap), size - overlap) if text]
        {ending}
"""


@dataclass
class Ran:
    status: int
    out: str
    err: str
    report: dict | None
    folder: Path

    def check(self, check_id):
        return next(check for check in self.report["checks"] if check["id"] == check_id)

    def having(self, verdict):
        return {check["id"] for check in self.report["checks"] if check["verdict"] == verdict}

    def case(self, check_id):
        return json.loads((self.folder / self.check(check_id)["case"]).read_text(encoding="utf-8"))["input"]


class Project:
    """A user's folder, in which the real command is run."""

    def __init__(self, path):
        self.path = path
        self.env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
        (path / ".git").mkdir()

    def write(self, name, text):
        (path := self.path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text), encoding="utf-8")
        return path

    def __call__(self, *words, report=True, env=None):
        target = self.path / ".git" / "report.json"
        target.unlink(missing_ok=True)
        line = [sys.executable, "-m", "conformance", *map(str, words), *(["--json", str(target)] if report else [])]
        done = subprocess.run(
            line, cwd=self.path, env=self.env | (env or {}), capture_output=True, encoding="utf-8", timeout=280
        )
        assert "Traceback" not in done.stderr, done.stderr
        found = json.loads(target.read_text(encoding="utf-8")) if target.exists() else None
        return Ran(done.returncode, done.stdout, done.stderr, found, self.path)

    def chunker(self, misdeed="pass", ending="return chunks", name="mine.py"):
        """A sound chunker, with a line before its work and one after. Gives the option that names it."""
        self.write(name, CHUNKER.format(misdeed=misdeed, ending=ending))
        return "--subject", f"py:{name}:split"

    def quick(self, *words, **options):
        return self("run", "--profile", "quick", "--seed", "1", "--jobs", "1", *words, **options)


@pytest.fixture
def kit(tmp_path):
    return Project(tmp_path)


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def need():
    """In CI a missing prerequisite fails; elsewhere it skips, and says why."""

    def need(found, what):
        if not found:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
        return found

    return need


@pytest.fixture(scope="session")
def program(need):
    return lambda name: need(shutil.which(name), f"{name} on the PATH")


@pytest.fixture(scope="session")
def upstream():
    if not (folder := os.environ.get("CONFORMANCE_UPSTREAM")):
        pytest.skip("set CONFORMANCE_UPSTREAM to a folder with upstream's data files in a3s/ and dsh-learning/")
    return Path(folder).resolve()
