"""A fixture's tasks as cases, each with a session of its own, and the figures that are reported for them."""

from collections.abc import Sequence

from msgspec.structs import replace

from conformance.contracts.values import JsonObject
from conformance.suites.retrieval import metrics, record
from conformance.suites.retrieval.case import Axis, Label, Open, Provider, Search, Steps, Write
from conformance.suites.retrieval.fixture import Fixture, SourceFile, corpus_digest
from conformance.suites.retrieval.search_checks import rank
from conformance.suites.retrieval.trace import Built, Closed, Searched, Sessions
from conformance.suites.retrieval.workspace import Fate

_TIMED = ("sessionConstruction", "indexReady", "search", "close")


def governed_search(query: str) -> Search:
    """The one search that A3S's evaluation allows."""
    return Search(query, "hybrid", ".", "*.rs", metrics.TOP)


def oracle(fixture: Fixture) -> Provider:
    names = fixture.embedding
    axes = tuple(Axis(task.query.strip(), task.expected_identifier) for task in fixture.tasks)
    return Provider(names.provider, names.model, names.revision, names.dimension, axes)


def task_cases(fixture: Fixture) -> dict[str, Steps]:
    writes = [Write(file.path, file.content) for file in fixture.files()]
    opening = Open(fixture.chunking, fixture.rerank.requested_mode)
    cases = {}
    for task in fixture.tasks:
        case = Steps((*writes, opening, governed_search(task.query)), oracle(fixture))
        seal = case.seal(task.expected_path, task.expected_hits)
        label = Label(fixture.fixture_id, task.expected_path, seal, task.expected_hits)
        cases[f"{fixture.fixture_id}.{task.name}"] = replace(case, label=label)
    return cases


def measure(label: Label, trace: Sessions) -> JsonObject:
    [built], [searched], [closed] = trace.of(Built), trace.of(Searched), trace.of(Closed)
    status, sent = built.status, record.texts(built.requests)
    own, barred = ([file for file in built.view.values() if (file.fate is Fate.BARRED) == out] for out in (False, True))
    return {
        "expectedPathRank": rank(searched.hits, label.path),
        "resultCount": len(searched.hits or ()),
        "files": status.indexed_files,
        "chunks": status.indexed_chunks,
        "vectorBytes": status.vector_bytes,
        "documentRequests": len(built.requests),
        "reachableRequests": record.reachable(built.requests, (file.text for file in own)),
        "documentInputs": len(sent),
        "nonTextInputs": sum(record.leaked([text], own, barred) is not None for text in sent),
        "batching": status.batching,
        "vectorRecordsAfterClose": closed.status.vector_records,
        "vectorBytesAfterClose": closed.status.vector_bytes,
        "releasedAfterClose": closed.status.released,
        **{f"{name}Ms": round(built.life.times[name], 3) for name in _TIMED},
    }


def summarize(measured: Sequence[tuple[Steps, JsonObject | None]]) -> JsonObject:
    """The figures of one fixture. A task that crashed has no rank, and was not released."""
    runs = [figures or {} for _, figures in measured]
    ranks = [run.get("expectedPathRank") for run in runs]
    writes = [SourceFile(step.path, step.content) for step in measured[0][0].steps if isinstance(step, Write)]
    times: JsonObject = {}
    for name in _TIMED:
        times |= metrics.percentiles(name, (run.get(f"{name}Ms") for run in runs))

    def total(key: str) -> int:
        return sum(run.get(key) or 0 for run in runs)

    def most(key: str) -> int | None:
        return max((run[key] for run in runs if run.get(key) is not None), default=None)

    return {
        "fixtureDigest": corpus_digest(writes),
        "embedding": "oracle (scripted)",
        **{key: most(key) for key in ("files", "chunks", "vectorBytes", "documentRequests")},
        "ranks": ranks,
        **metrics.quality(ranks, total("resultCount")),
        "documentRequestAmplification": metrics.ratio(total("documentRequests"), total("reachableRequests")),
        "nonTextProviderInputs": total("nonTextInputs"),
        "releasedAfterCloseRate": metrics.ratio(total("releasedAfterClose"), len(runs)),
        **times,
        "runs": runs,
    }
