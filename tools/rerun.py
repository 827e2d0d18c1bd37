"""Runs each preset on its library's newest release, and says what changed from its baseline.

    python tools/rerun.py [-k TEXT] [--profile quick]

It needs uv, and npm and PostgreSQL for their presets. It exits with 1 if a result changed or a run could not be made.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from findings import ROOT, Preset, read

from conformance.engine import codec
from conformance.engine.results import Report


def install(preset: Preset, folder: Path) -> tuple[Path, str]:
    """Gives the Python to run, and the library's release. Each library is apart, so that none holds another back."""
    wanted = [preset.library, *preset.needs]
    if preset.npm:
        subprocess.run(["npm", "install", "--silent", "--ignore-scripts", "--prefix", folder, *wanted], check=True)
        package = json.loads((folder / "node_modules" / preset.library / "package.json").read_bytes())
        return install_python(["tokenizers"], folder), package["version"]
    python = install_python(wanted, folder)
    asking = [python, "-c", "import importlib.metadata as m, sys; print(m.version(sys.argv[1]))", preset.library]
    return python, subprocess.run(asking, check=True, capture_output=True, text=True).stdout.strip()


def install_python(packages: list[str], folder: Path) -> Path:
    python = folder / "venv/bin/python"
    subprocess.run(["uv", "venv", "-q", "--allow-existing", "--python", sys.executable, folder / "venv"], check=True)
    subprocess.run(["uv", "pip", "install", "-q", "--link-mode=copy", "-p", python, "-e", ROOT, *packages], check=True)
    return python


def changes(report: Report) -> Iterator[str]:
    for check in report.checks:
        yield from (f"new    {check.id} ({each.kind}): {each.message}" for each in check.findings if not each.reason)
        yield from (f"fixed  {check.id} ({kind})" for kind in check.stale)
        if check.verdict == "UNPROVEN":
            yield f"unproven  {check.id}: {check.message}"
    yield from (f"unproven  {why}" for suite in report.suites for why in suite.unproven)


def rerun(preset: Preset, folder: Path, profile: str) -> tuple[str, list[str]]:
    try:
        python, release = install(preset, folder)
    except subprocess.CalledProcessError:
        return "?", ["it could not be installed"]
    (path := folder / "report.json").unlink(missing_ok=True)
    options = [f"--subject={preset.subject}", f"--baseline={preset.path}", f"--profile={profile}", f"--json={path}"]
    line = [python, "-m", "conformance", "run", "--seed=1", *options, *(f"--cap={each}" for each in preset.caps)]
    done = subprocess.run(line, cwd=folder, capture_output=True, text=True)
    return release, list(changes(codec.read(path, Report))) if path.exists() else [done.stderr.strip()]


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("-k", default="", help="only presets whose name holds this")
    parser.add_argument("--profile", default="ci", choices=["quick", "ci", "thorough"])
    options, changed = parser.parse_args(), False
    if not (presets := [each for each in read().presets if options.k in each.subject]):
        parser.error(f"no preset's name holds {options.k!r}")
    os.environ.update(DO_NOT_TRACK="1", HF_HUB_DISABLE_TELEMETRY="1")
    with tempfile.TemporaryDirectory() as folders:
        for preset in presets:
            (folder := Path(folders, preset.library.replace("/", "-"))).mkdir(exist_ok=True)
            release, lines = rerun(preset, folder, options.profile)
            name = " ".join([preset.subject, *preset.caps])
            print(f"{name}: {preset.library} {preset.release} -> {release}: {'changed' if lines else 'as before'}")
            print("".join(f"  {line}\n" for line in lines), end="", flush=True)
            changed |= bool(lines)
    return changed


if __name__ == "__main__":
    sys.exit(main())
