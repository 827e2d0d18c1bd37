"""Where A3S's native engine and the reference differ, on the same generated cases.

    python benchmarks/a3s_side_by_side.py retrieval pool chunking [--cases 100] [--seed 1]

Run it where Node finds A3S's package. Each result is a line of JSON: for each thing that was compared, how often it
differed, and the shortest case in which it did.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from unittest import mock

import hypothesis

from conformance.contracts.values import Json, Unavailable, Value
from conformance.engine import codec
from conformance.engine.backend import BACKEND
from conformance.engine.judge import Tester
from conformance.reference.retrieval.catalog import Chunk
from conformance.reference.retrieval.channels import Channels, Scored
from conformance.subjects import LoadedSubject
from conformance.suites.retrieval import record
from conformance.suites.retrieval.trace import Built, Life, Searched, Sessions
from conformance.suites.retrieval.workspace import Fate

REFERENCES = {"retrieval": "reference", "pool": "reference", "chunking": "reference:recursive"}
BM25 = Channels.bm25
COUNTS = ("phase", "eligible_files", "indexed_files", "failed_files", "indexed_chunks", "vector_bytes")


def generated(tester: Tester, count: int, seed: int) -> list[Value]:
    cases = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=count, database=None, backend=BACKEND, suppress_health_check=list(hypothesis.HealthCheck)
    )
    @hypothesis.given(tester.suite.strategy(tester.caps))
    def draw(case: Value) -> None:
        cases.append(case)

    draw()
    return cases


def retrieval_facts(trace: Sessions) -> Iterator[tuple[str, int, Json]]:
    """What, at which step, and its value."""
    for event in trace.events:
        if isinstance(event, Built | Searched):
            yield from ((_set_apart(event.life) + what, event.number, value) for what, value in _facts(event))


def _set_apart(life: Life) -> str:
    """Sessions in which the two are known to differ are counted by themselves, so that they hide nothing else."""
    names = {file.path.rpartition("/")[2] for file in life.files}
    if any(file.fate is Fate.DISGUISED for file in life.files):
        return "disguised file: "
    if ".ignore" in names and any(file.path == ".git/HEAD" for file in life.files):
        return ".ignore in git: "
    return "provider fault: " if any(request.failure for request in life.requests) else ""


def _facts(event: Built | Searched) -> Iterator[tuple[str, Json]]:
    if isinstance(event, Built):
        yield from ((key, getattr(event.status, key)) for key in COUNTS)
        yield "embedded", record.texts(event.requests)
        yield "ever embedded", sorted(set(record.texts(event.all_requests)))
    elif event.built:  # otherwise it depends on whether the watcher was quicker than the search
        hits, mode = event.hits or (), event.step.mode
        yield "refused", event.hits is None
        yield f"{mode} hits", [(hit.place, hit.chunk.id, hit.chunk.start_line, hit.chunk.end_line) for hit in hits]
        for channel in ("exact", "lexical", "semantic") if mode == "hybrid" else ():
            ranks = ((each.rank, hit.place) for hit in hits for each in hit.channels if each.channel == channel)
            yield f"first of the {channel} channel", next((place for rank, place in ranks if rank == 1), None)


def facts(subject: LoadedSubject, name: str, case: Value) -> dict[tuple[str, int], Json]:
    subject.prepare()
    tester = subject.tester(name)
    trace = tester.suite.run(tester.subject, case, tester.caps)
    if isinstance(trace, Sessions):
        return {(what, step): value for what, step, value in retrieval_facts(trace)}
    if name == "chunking":
        return {("chunks", 0): None if trace.outcome.refusal else list(trace.texts)}
    return {(what, 0): value for what, value in tester.suite.observe(case, trace, tester.caps).items()}


def bm25_by_file(channels: Channels, terms: Sequence[str], chunks: Sequence[Chunk]) -> Iterator[Scored]:
    for _, same in groupby(chunks, lambda chunk: chunk.path):
        yield from BM25(channels, terms, list(same))


def compare(name: str, count: int, seed: int) -> Json:
    native, reference = LoadedSubject("a3s:node", {}), LoadedSubject(REFERENCES[name], {})
    cases = 0
    compared: Counter[str] = Counter()
    differed: dict[str, list[Json]] = {}
    for case in generated(native.tester(name), count, seed):
        try:
            theirs, ours = facts(native, name, case), facts(reference, name, case)
        except Unavailable:
            continue
        cases += 1
        if name == "retrieval":  # does one change to the reference explain the hits that differ?
            with mock.patch.object(Channels, "bm25", bm25_by_file):
                changed = facts(reference, name, case)
            for what, step in theirs.keys() & changed.keys():
                if "hybrid" in what or "channel" in what:
                    key = f"{what}, with BM25 by file", step
                    theirs[key], ours[key] = theirs[what, step], changed[what, step]
        for what, step in theirs.keys() & ours.keys():
            compared[what] += 1
            if theirs[what, step] != ours[what, step]:
                seen = {"step": step, "native": theirs[what, step], "reference": ours[what, step]}
                differed.setdefault(what, []).append(seen | {"case": codec.encode(case)})
    counts = {what: f"{len(differed.get(what, ()))} of {total}" for what, total in sorted(compared.items())}
    smallest = {what: min(seen, key=lambda each: len(json.dumps(each))) for what, seen in differed.items()}
    return {"suite": name, "cases": cases, "differed": counts, "smallest": smallest}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suites", nargs="+", choices=REFERENCES)
    parser.add_argument("--cases", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    for name in options.suites:
        print(json.dumps(compare(name, options.cases, options.seed)), flush=True)


if __name__ == "__main__":
    main()
