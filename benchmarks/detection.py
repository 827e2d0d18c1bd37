"""How often and how soon the kit finds each fault, and how often it cries wolf.

    python benchmarks/detection.py field mutants clean times [--seeds 20] [-k TEXT]

All but `mutants` install the libraries' releases into environments under --envs. Each result is a line of JSON.
`times` needs an idle machine.
"""

import argparse
import functools
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from conformance.contracts.values import JsonObject, Value
from conformance.engine import codec
from conformance.engine.campaign import Campaign
from conformance.engine.judge import Fault, Tester
from conformance.engine.pace import TOO_SLOW
from conformance.engine.results import Finding
from conformance.engine.supervisor import Supervisor
from conformance.mutants import all_mutants
from conformance.register import all_suites
from conformance.runner.run import planned, run, searches
from conformance.runner.session import Session
from conformance.runner.settings import Settings
from conformance.subjects import LoadedSubject
from conformance.suites.chunking.case import Split
from conformance.suites.documents.case import Document
from conformance.suites.documents.rendering import outline_of

HERE = Path(__file__).resolve().parent
RELEASES = {
    "current": ["-r", str(HERE.parent / "tools/libraries.txt")],
    "older": ["langgraph-checkpoint-sqlite==3.0.3", "orjson", "mem0ai==1.0.1"],
    "old": ["mem0ai==2.0.11"],
    "langchain-1.1.1": ["langchain-text-splitters==1.1.1"],
    "stores": ["-r", str(HERE.parent / "tools/stores.txt")],
    "agents": ["-r", str(HERE.parent / "tools/agents.txt")],
    "conversations": ["-r", str(HERE.parent / "tools/conversations.txt")],
    "older-stores": ["langchain-community==0.0.17", "faiss-cpu", "qdrant-client==1.19.0"],
    "chromadb-1.0.0": ["chromadb==1.0.0"],
    "google-adk-1.31.1": ["google-adk==1.31.1"],
    "google-adk-2.2.0": ["google-adk==2.2.0", "sqlalchemy[asyncio]", "aiosqlite"],
    "haystack-2.6.1": ["haystack-ai==2.6.1"],
    "haystack-2.28.0": ["haystack-ai==2.28.0"],
    "docling": ["-r", str(HERE.parent / "tools/docling.txt")],
}
# Those that come from npm, for the kit as it is installed here.
NPM_RELEASES = {"a3s-8.6.0": "@a3s-lab/code-linux-x64-gnu@8.6.0"}
# Each known fault: the releases that have it, the subject, and the check and kind of violation that it is.
FIELD = json.loads((HERE / "field-faults.json").read_text(encoding="utf-8"))
# The releases that fixed a fault above, and those in which none is known.
STORES = ("langgraph:sqlite", "mem0")
CLEAN = ("reference", *STORES, "semantic-text-splitter", "haystack", "chonkie:token", "chonkie:recursive")
CLEAN_CONVERSATIONS = (
    *("openai-agents:sqlite", "adk:sessions", "autogen:buffered", "autogen:head-and-tail"),
    *("semantic-kernel:truncation", "langchain:index-full", "langchain:index-none"),
)
# The real command, which says when one fault is shrunk and then takes Ctrl-C.
UNTIL_SHRUNK = """
import _thread, sys, time
from conformance.cli import main
from conformance.engine.campaign import Campaign

wanted, reduce = (sys.argv.pop(1), sys.argv.pop(1)), Campaign._reduce

def watched(campaign, supervisor, fault, case):
    reduce(campaign, supervisor, fault, case)
    if fault == wanted and campaign.tally.findings[fault].reproduced:
        print("shrunk at", time.time(), flush=True)
        _thread.interrupt_main(15)

Campaign._reduce = watched
main()
"""


class Hunt(Campaign):
    """Ends at one fault and shrinks no other. The worker is kept from seed to seed, which saves only its start."""

    kind: str | None = None

    @property
    def caught(self) -> Finding | None:
        return next((found for (_, kind), found in self.tally.findings.items() if self.kind in (None, kind)), None)

    @property
    def over(self) -> bool:
        return super().over or (self.caught is not None and not self.reopened)

    def _reduce(self, supervisor: Supervisor, fault: Fault, case: Value) -> None:
        if self.kind in (None, fault[1]):
            super()._reduce(supervisor, fault, case)

    def _forget(self, supervisor: Supervisor) -> None:
        pass


def hunt(subject: str, check: str, kind: str | None, seeds: int, shrunk_seeds: int) -> JsonObject:
    """On generated cases alone. The quick profile's cases are the first of these, so one search measures both."""
    settings = Settings(subject=subject, jobs=1, timeout=1 if check.endswith(".terminates") else 10)
    sizes, cases = [], []
    with Session(settings) as session:
        for seed in range(1, seeds + 1):
            shrink = seed <= shrunk_seeds
            each = session.suite_run(check.partition(".")[0], check.__eq__)
            limits = replace(session.limits, shrink_seconds=session.limits.shrink_seconds * shrink)
            each.campaign = campaign = Hunt(each.campaign.tester, each.campaign.wanted, limits)
            campaign.kind = kind
            for task in searches([each], settings, seed):
                task(session.supervisors[0])
            if found := campaign.caught:
                cases.append(campaign.cases)
                sizes += [size_of(found, campaign.tester)] * shrink
    quick = sum(count <= planned(each, Settings(profile="quick")) for count in cases)
    return {"found": len(cases), "quick": quick, "of": seeds, "cases": median(cases), "size": median(sizes)}


def size_of(found: Finding, tester: Tester) -> int:
    """In characters, steps, files or messages."""
    case = codec.decode(found.input, tester.suite.case_type, "case")
    if isinstance(case, Document):
        return len(outline_of(case, tester.caps).text)
    return sum(len(found.input.get(key, ())) for key in ("text", "steps", "files", "messages"))


def median(values: list[int] | list[float]) -> float | None:
    return round(statistics.median(values), 1) if values else None


def plain(subject: str, check: str, kind: str, texts: list[list[str]]) -> int:
    """The same checks and number of cases, on `st.text()` at 512/64."""
    tester = LoadedSubject(subject, {}).tester("chunking")
    fails = functools.cache(lambda text: tester.judge(Split(text, 512, 64), 10).failure((check, kind)) is not None)
    return sum(any(map(fails, drawn)) for drawn in texts)


def plain_texts(seed: int) -> list[str]:
    from hypothesis import given, settings
    from hypothesis import seed as seeded
    from hypothesis import strategies as st

    drawn = []

    @seeded(seed)
    @settings(max_examples=all_suites()[0].examples, database=None, deadline=None)
    @given(st.text())
    def draw(text: str) -> None:
        drawn.append(text)

    draw()
    return drawn


def field(name: str, options: argparse.Namespace) -> JsonObject:
    fault = FIELD[name]
    target = fault["subject"], fault["check"], fault["kind"]
    result = hunt(*target, options.seeds, options.seeds)
    if fault["check"].startswith("chunking."):
        result["plainText"] = plain(*target, json.loads((options.envs / "plain.json").read_text()))
    return result


def times(name: str, options: argparse.Namespace) -> JsonObject:
    """From the start of a whole `conformance run`, with every check, until this fault is shrunk and confirmed."""
    fault, seconds = FIELD[name], []
    for seed in range(1, min(options.seeds, 5) + 1):
        line = [sys.executable, "-c", UNTIL_SHRUNK, fault["check"], fault["kind"], "run", f"--seed={seed}"]
        with tempfile.TemporaryDirectory() as folder:
            began = time.time()
            done = subprocess.run([*line, f"--subject={fault['subject']}"], cwd=folder, capture_output=True, text=True)
        seconds += [float(at) - began for at in re.findall("^shrunk at (.*)", done.stdout, re.MULTILINE)[:1]]
    return {"found": len(seconds), "seconds": median(seconds)}


def mutants(name: str, options: argparse.Namespace) -> JsonObject:
    return hunt(f"mutant:{name}", all_mutants()[name].check, None, options.seeds, 1)


def clean(subject: str, options: argparse.Namespace) -> JsonObject:
    """Whole runs, with fixed cases. For a library only a `must` failure is an alarm; the reference runs strictly."""
    musts = " and ".join(f"not {check.id}" for suite in all_suites() for check in suite.checks if check.level != "must")
    own, alarms, unproven, notes, files = subject == "reference", [], set(), set(), None
    with tempfile.TemporaryDirectory() as out:
        for seed in range(1, options.seeds + 1):
            corpus = options.corpus if seed == 1 and subject not in STORES else None
            k = None if own else musts
            report = run(Settings(subject=subject, seed=seed, jobs=1, out=out, k=k, corpus=corpus, strict=own))
            failed = (check for check in report.checks if report.blocks(check))
            alarms += [[seed, check.id, check.message, check.findings[0].shown] for check in failed]
            unproven |= {check.id for check in report.checks if check.verdict == "UNPROVEN"}
            unproven |= {reason for suite in report.suites for reason in suite.unproven}
            notes |= {f"seed {seed}: {note}" for note in report.notes if TOO_SLOW in note}
            files = next((suite.corpus.judged for suite in report.suites if suite.corpus), files)
    return {"alarms": alarms, "of": options.seeds, "files": files, "unproven": sorted(unproven), "slow": sorted(notes)}


def python_for(releases: str, options: argparse.Namespace) -> Path:
    folder = options.envs / releases
    if package := NPM_RELEASES.get(releases):
        subprocess.run(["npm", "install", "--silent", "--ignore-scripts", "--prefix", folder, package], check=True)
        os.environ["NODE_PATH"] = str(folder / "node_modules")
        return Path(sys.executable)
    python = folder / ("Scripts" if os.name == "nt" else "bin") / "python"
    if not folder.exists():
        venv.create(folder, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "-q", "-e", HERE.parent, *RELEASES[releases]], check=True)
    return python


def jobs(options: argparse.Namespace) -> Iterator[tuple[str | Path, str, str]]:
    generated = {check.id for suite in all_suites() for check in suite.checks if not check.fixed_only}
    for part in options.parts:
        names = {
            "field": FIELD,
            "times": FIELD,
            "clean": CLEAN + CLEAN_CONVERSATIONS,
            "mutants": [n for n, m in all_mutants().items() if m.check in generated],
        }[part]
        for name in names:
            if Settings(k=options.k).selects(f"{name} {all_mutants()[name].check if part == 'mutants' else ''}"):
                own = part == "mutants" or name == "reference"
                pinned = "conversations" if name in CLEAN_CONVERSATIONS else "current"
                releases = FIELD[name]["releases"] if names is FIELD else pinned
                yield sys.executable if own else python_for(releases, options), part, name


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="+", choices=["field", "mutants", "clean", "times"])
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("-k", help="only names that hold this")
    parser.add_argument("--corpus", help="for `clean`: a folder to judge as well")
    parser.add_argument("--envs", type=Path, default=Path(tempfile.gettempdir(), "conformance-releases"))
    parser.add_argument("--one", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.one:
        measure = {"field": field, "mutants": mutants, "clean": clean, "times": times}[options.parts[0]]
        print(json.dumps({options.parts[0]: options.one} | measure(options.one, options)))
        return
    options.envs.mkdir(exist_ok=True)
    if "field" in options.parts:
        (options.envs / "plain.json").write_text(json.dumps([plain_texts(seed + 1) for seed in range(options.seeds)]))
    shared = [
        f"--seeds={options.seeds}",
        f"--envs={options.envs}",
        *([f"--corpus={options.corpus}"] if options.corpus else []),
    ]
    lines = [[python, __file__, part, f"--one={name}", *shared] for python, part, name in jobs(options)]
    with ThreadPoolExecutor(options.jobs) as pool:
        statuses = list(pool.map(subprocess.call, [line for line in lines if line[2] != "times"]))
    statuses += [subprocess.call(line) for line in lines if line[2] == "times"]
    sys.exit(max(statuses, default=0))


if __name__ == "__main__":
    main()
