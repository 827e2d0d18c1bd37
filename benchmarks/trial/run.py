"""Repeat the held-out trial: install each report's release, reproduce the fault without the kit, then run the kit once.

Whether a finding is the reported fault takes reading, so this keeps each run's output and decides nothing.
"""

import argparse
import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import msgspec

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
ENVIRONMENT = os.environ | {
    "PYTHONPATH": str(ROOT),
    "ANONYMIZED_TELEMETRY": "False",
    "HAYSTACK_TELEMETRY_ENABLED": "False",
    "MEM0_TELEMETRY": "False",
    "AGNO_TELEMETRY": "false",
    "ORT_DISABLE_TELEMETRY": "1",
    "DO_NOT_TRACK": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "LANGSMITH_TRACING": "false",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    # Some libraries want a key to build a client that they never call.
    "OPENAI_API_KEY": "unused",
    "OPENAI_BASE_URL": "http://127.0.0.1:9/v1",
    "OPENAI_API_BASE": "http://127.0.0.1:9/v1",
}


class Report(msgspec.Struct):
    suite: str
    report: str
    library: str
    release: str
    fault: str
    needs: list[str] = []
    subject: str | None = None
    caps: list[str] = []

    @property
    def name(self) -> str:
        return self.report.partition("/")[2].replace("#", "_").replace("-", "_")


def install(report: Report, folder: Path, python: str) -> Path:
    """The Python of an environment with the report's release and the kit's dependencies."""
    venv = folder / f"{report.library}-{report.release}"
    kit = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    wanted = [f"{report.library}=={report.release}", *report.needs, *kit]
    subprocess.run(["uv", "venv", "-q", "--allow-existing", "--python", python, venv], check=True)
    subprocess.run(["uv", "pip", "install", "-q", "--python", venv, *wanted], check=True)
    return venv / "bin" / "python"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["reproduce", "kit"])
    parser.add_argument("names", nargs="*", help="such as haystack_11920; all by default")
    parser.add_argument("--folder", type=Path, default=ROOT / ".conformance" / "trial", help="for installs and output")
    parser.add_argument("--python", default=sys.executable, help="one whose SQLite can load extensions")
    args = parser.parse_intermixed_args()
    reports = {r.name: r for r in msgspec.convert(json.loads((HERE / "reports.json").read_bytes()), list[Report])}
    if unknown := set(args.names) - reports.keys():
        parser.error(f"no such report: {', '.join(sorted(unknown))}")
    folder = args.folder.resolve()
    for name in args.names or reports:
        report = reports[name]
        if args.step == "kit" and report.subject is None:
            print(f"{name}: no subject", flush=True)
            continue
        python = install(report, folder, args.python)
        work = folder / args.step / name
        work.mkdir(parents=True, exist_ok=True)
        command = [python, HERE / "reproductions" / f"{name}.py"]
        if args.step == "kit":
            subject = str(report.subject).replace("py:", f"py:{HERE}/", 1)
            command = [python, "-m", "conformance", "run", report.suite, "--subject", subject, "--seed=1", "--jobs=1"]
            command += ["--json=report.json", *(f"--cap={cap}" for cap in report.caps)]
        homes = {"MEM0_DIR": str(work / "mem0")}
        with (work / "output.txt").open("w") as output:
            done = subprocess.run(command, cwd=work, env=ENVIRONMENT | homes, stdout=output, stderr=output)
        print(f"{name}: status {done.returncode}, see {output.name}", flush=True)


if __name__ == "__main__":
    main()
