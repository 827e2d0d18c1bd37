"""Run subjects that were written without sight of the checks, at the default profile and with nothing declared.

    python benchmarks/blind/run.py FOLDER [SUITE...]

A wrong subject is caught if a `must` check fails. A lawful one must pass, or be told the capability that it needs.
"""

import json
import re
import sys
from dataclasses import replace
from pathlib import Path

from conformance.engine.errors import UsageError
from conformance.runner.fixed import FixedRun
from conformance.runner.run import searches
from conformance.runner.session import Session
from conformance.runner.settings import Settings, parse_capabilities

SEED = 1


def problems(file: Path, suite: str, cap: list[str], *, first_only: bool) -> list[str]:
    settings = Settings((suite,), f"py:{file}", parse_capabilities(cap), seed=SEED, jobs=1)
    try:
        with Session(settings) as session:
            musts = {check.id for check in session.tester(suite).suite.rules if check.level == "must"}
            limits = replace(session.limits, first_only=first_only, shrink_seconds=2)
            run = session.suite_run(suite, {*musts, f"{suite}.no-crash", f"{suite}.terminates"}.__contains__, limits)
            session.work([FixedRun(session, run)])
            session.work(searches([run], settings, SEED))
    except UsageError as error:
        return [f"STOPPED {error}"]
    results = [check for check in run.checks() if check.verdict in ("FAIL", "UNPROVEN")]
    return sorted(f"{check.verdict} {check.id}: {check.message}" for check in results)


def outcome(file: Path, suite: str, wrong: bool) -> tuple[str, list[str]]:
    found = problems(file, suite, [], first_only=wrong)
    if wrong:
        return "caught" if found and found[0].startswith("FAIL") else "missed", found[:1]
    if not found:
        return "passed", []
    told = sorted({cap for each in found for cap in re.findall(r"--cap ([\w.]+=[\w,-]+)", each)})
    if len(told) == 1 and not (found := problems(file, suite, told, first_only=False)):
        return "told", told
    return "false alarm", told + found


if __name__ == "__main__":
    folder, suites = Path(sys.argv[1]).resolve(), sys.argv[2:]
    for entry in json.loads((folder / "manifest.json").read_text("utf-8")):
        if not suites or entry["suite"] in suites or entry["file"] in suites:
            word, details = outcome(folder / entry["file"], entry["suite"], entry["wrong"])
            print(json.dumps({"file": entry["file"], "outcome": word, "details": details}), flush=True)
