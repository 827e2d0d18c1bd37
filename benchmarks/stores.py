"""A default run of each vector preset on two cores, and the share of a search's time that is the kit's own.

python benchmarks/stores.py [presets share] [--rounds 1]

It needs the releases in tools/stores.txt and an idle machine. It exits with 1 if a goal is missed.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, closing
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from goals import Figure, in_turns, measure

from conformance.contracts.values import Value
from conformance.engine.judge import Judgement, Tester
from conformance.engine.search import Search, search
from conformance.subjects import LoadedSubject

BASELINES = Path(__file__).resolve().parent.parent / "baselines/libraries"
IN_PROCESS = (
    *("chroma:embedded", "faiss", "lancedb", "qdrant", "mem0:faiss"),
    *("haystack:vectors", "langchain:vectors", "llama-index:vectors"),
)


def presets(rounds: int) -> Iterator[Figure]:
    """With its baseline, as a project's CI would run it."""
    for name in IN_PROCESS:
        baseline = BASELINES / f"{name.removesuffix(':embedded').replace(':', '-')}.json"
        words = ["run", "--seed=1", "--jobs=2", f"--subject={name}", f"--baseline={baseline}"]
        run = partial(subprocess.run, [sys.executable, "-m", "conformance", *words], check=True, capture_output=True)
        yield Figure(f"{name}: a default run / 60 s", *in_turns([run], rounds), 60, most=1)


class Timed:
    """Adds up the time in a store's methods."""

    seconds = 0.0

    def __init__(self, store: object) -> None:
        self.store = store

    def __getattr__(self, name: str) -> Callable[..., Any]:
        return partial(self.call, getattr(self.store, name))

    @classmethod
    def call(cls, method: Callable[..., Any], *args: object) -> Any:
        began = time.perf_counter()
        try:
            return method(*args)
        finally:
            cls.seconds += time.perf_counter() - began


def share(rounds: int) -> Iterator[Figure]:
    """All that is not spent in the store's methods: generating, the model and the checks."""
    with closing(LoadedSubject("chroma:embedded", {})) as subject:
        real = subject.tester("vectors")
        opener = SimpleNamespace(open_vectors=lambda size: Timed(Timed.call(real.subject.open_vectors, size)))
        tester = Tester(real.suite, real.caps, opener)

        def judge(case: Value, _: bool) -> Judgement:
            judgement = tester.judge(case, 60)
            if not judgement.passed:
                sys.exit(f"a case crashed, hung or could not run, so the time would mislead: {judgement}")
            return judgement

        order = Search("vectors", 1, 100 * rounds, 60, frozenset(), frozenset())
        [whole] = in_turns([partial(search, real.suite.strategy(real.caps), order, judge)], 1)
    yield Figure("chroma:embedded: the kit's own time / all", whole - Timed.seconds, whole, most=1 / 3)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        sys.exit(measure(__doc__, {"presets": presets, "share": share}))
