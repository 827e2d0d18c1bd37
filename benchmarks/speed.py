"""The kit's speed goals. Each figure is a ratio of two things that are timed in turns, in one run.

python benchmarks/speed.py [engine jobs stdio profiles help budget imports released presets] [--rounds 3]

Run it on an idle machine with two cores or more. It exits with 1 if a goal is missed.
"""

import io
import itertools
import os
import shlex
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir
from functools import partial
from operator import add
from pathlib import Path
from unittest.mock import patch

from goals import Figure, in_turns, measure
from hypothesis import HealthCheck, given, seed, settings

from conformance.contracts.values import Value
from conformance.engine.backend import BACKEND
from conformance.engine.judge import Tester
from conformance.engine.scratch import Scratch
from conformance.register import suite_names
from conformance.runner.run import planned
from conformance.runner.session import Session
from conformance.runner.settings import Settings
from conformance.subjects import LoadedSubject

KIT = [sys.executable, "-m", "conformance"]
SECONDS_A_ROUND = 6
RELEASED = "8eaa9c9"
THREE_FAULTS = """
import os
def split(text, size, overlap):
    if not 0 <= overlap < size:
        raise ValueError("bad options")
    if "\\t" in text:
        os._exit(1)
    text, size = text.replace("b", "d"), size + (size == 4)
    return [text[start : start + size] for start in range(0, len(text), size)]
"""


def command(*words: str) -> Callable[[], object]:
    return partial(subprocess.run, words, check=True, capture_output=True)


def run(*options: str) -> Callable[[], object]:
    return command(*KIT, "run", "--seed=1", *options)


def bare(tester: Tester, backend: str, number: int) -> None:
    """The test that one would write by hand. Its first case is the simplest one, which the engine skips."""
    examples = tester.suite.examples // 10 + 1

    @seed(number)
    @settings(
        max_examples=examples, backend=backend, database=None, deadline=None, suppress_health_check=list(HealthCheck)
    )
    @given(tester.suite.strategy(tester.caps))
    def test(case: Value) -> None:
        trace = tester.suite.run(tester.subject, case, tester.caps)
        for check in tester.suite.rules:
            if check.holds and check.claimed(tester.caps):
                check.holds(case, trace, tester.caps)

    test()


def searcher(session: Session, name: str) -> Callable[[int], None]:
    """Takes a seed, and runs a tenth of the default profile's cases."""
    each = session.suite_run(name, bool)
    return partial(each.campaign.search, session.supervisors[0], examples=planned(each, Settings()) // 10)


def over_seeds(sides: Sequence[Callable[[int], None]], rounds: int) -> list[float]:
    """Each side's seconds in all, after a turn to warm up. A quick suite gets more seeds, or noise would decide."""
    in_turns([partial(side, 0) for side in sides], 1)
    totals, seeds = [0.0] * len(sides), itertools.count(1)
    while totals[0] < SECONDS_A_ROUND * rounds:
        number = next(seeds)
        totals = list(map(add, totals, in_turns([partial(side, number) for side in sides], 1)))
    return totals


def engine(rounds: int) -> Iterator[Figure]:
    """With the kit's backend, both sides run the very same cases. Hypothesis's own backend draws other ones."""
    scratch, subject = Scratch(), LoadedSubject("reference", {})
    with Session(Settings(jobs=1)) as session, patch.dict(os.environ, scratch.env):
        for name in suite_names():
            tester = subject.tester(name)
            by_hand = (partial(bare, tester, backend) for backend in (BACKEND, "hypothesis"))
            ours, same, default = over_seeds([searcher(session, name), *by_hand], rounds)
            yield Figure(f"{name}: engine / bare Hypothesis, same cases", ours, same, most=1.25)
            yield Figure(f"{name}: engine / bare Hypothesis, its own cases", ours, default, most=1.25)
    scratch.remove()


def jobs(rounds: int) -> Iterator[Figure]:
    yield Figure("--jobs 1 / --jobs 2", *in_turns([run("--jobs=1"), run("--jobs=2")], rounds), least=1.6)


def stdio(rounds: int) -> Iterator[Figure]:
    """Both are running already and get the same cases, so the ratio of the times is that of the cases a second."""
    served = Settings(subject=f"cmd:{shlex.join([*KIT, 'serve'])}", jobs=1)
    with Session(Settings(jobs=1)) as here, Session(served) as there:
        for name in ("chunking", "learning"):
            sides = [searcher(session, name) for session in (here, there)]
            yield Figure(f"{name}: in process / through cmd:", *over_seeds(sides, rounds), least=1 / 3)


def profiles(rounds: int) -> Iterator[Figure]:
    times = in_turns([run("--jobs=2", "--profile=quick"), run("--jobs=2")], rounds)
    yield Figure("--profile quick / default", *times, most=0.2)


def usage(rounds: int) -> Iterator[Figure]:
    times = in_turns([command(*KIT, "--help"), command(sys.executable, "-m", "pytest", "--version")], 7 * rounds)
    yield Figure("--help / pytest --version", *times, most=1)


def budget(rounds: int) -> Iterator[Figure]:
    for seconds in (3, 10, 30):
        [took] = in_turns([run(f"--budget={seconds}s")], rounds if seconds < 30 else 1)
        slack = max(0.1, 1 / seconds)
        yield Figure(f"whole command / --budget {seconds}s", took, seconds, least=1 - slack, most=1 + slack)


def imports(rounds: int) -> Iterator[Figure]:
    """The time that a 5 s import adds to a run with three faults, one of which ends the process."""

    def run_after(seconds: int) -> None:
        Path("mine.py").write_text(f"import time; time.sleep({seconds})\n{THREE_FAULTS}")
        words = ["run", "--seed=1", "--jobs=1", "--profile=quick", "--subject=py:mine.py:split"]
        done = subprocess.run([*KIT, *words], capture_output=True, text=True)
        assert done.stdout.count("FAIL chunking.") >= 3, done.stdout

    # Both are slow enough to be forked, and differ by 5 s.
    slow, quick = in_turns([partial(run_after, 7), partial(run_after, 2)], rounds)
    yield Figure("time added by a 5 s import / 5 s", slow - quick, 5, most=2)


def against_released(rounds: int, subjects: Sequence[str], most: float) -> Iterator[Figure]:
    def whole(subject: str, **env: str) -> None:
        line = [*KIT, "run", "--seed=1", "--jobs=2", f"--subject={subject}"]
        done = subprocess.run(line, env=os.environ | env, capture_output=True, text=True)
        # A library may have faults, or a search that this machine cannot judge.
        assert done.returncode in ((0,) if subject == "reference" else (0, 1, 3)), done.stderr

    root = Path(__file__).resolve().parent.parent
    archive = subprocess.run(["git", "-C", root, "archive", RELEASED], check=True, capture_output=True).stdout
    with tempfile.TemporaryDirectory() as old, tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(old, filter="data")
        for subject in subjects:
            times = in_turns([partial(whole, subject), partial(whole, subject, PYTHONPATH=old)], rounds)
            yield Figure(f"{subject}: a default run / that of {RELEASED}", *times, most=most)


def released(rounds: int) -> Iterator[Figure]:
    return against_released(rounds, ["reference"], 1.25)


def presets(rounds: int) -> Iterator[Figure]:
    """Needs the releases in tools/libraries.txt."""
    return against_released(rounds, ["langchain", "haystack", "langchain:markdown", "langgraph:memory"], 1.5)


PARTS = {"engine": engine, "jobs": jobs, "stdio": stdio, "profiles": profiles, "help": usage, "budget": budget}
PARTS |= {"imports": imports, "released": released, "presets": presets}

if __name__ == "__main__":
    # Away from any config file, which would change what is run.
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        sys.exit(measure(__doc__, PARTS))
