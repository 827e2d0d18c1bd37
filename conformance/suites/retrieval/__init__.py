"""The workspace retrieval suite."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from conformance.contracts.retrieval import MAX_BATCH_INPUTS, RETRIED_FAILURES, RetrievalCaps, RetrievalEngine
from conformance.contracts.values import JsonObject
from conformance.engine.display import show_steps
from conformance.engine.files import shipped
from conformance.engine.suite import Suite, strategy_from
from conformance.suites.retrieval import a3s_checks, index_checks, record, running, scope, search_checks, tasks
from conformance.suites.retrieval.case import Open, Refresh, Steps, Write
from conformance.suites.retrieval.fixture import load_fixtures
from conformance.suites.retrieval.index_checks import having
from conformance.suites.retrieval.trace import Built, Closed, Searched, Sessions
from conformance.suites.retrieval.workspace import Fate


class Retrieval(Suite[Steps, Sessions, RetrievalCaps]):
    name = "retrieval"
    contract = RetrievalEngine
    case_type = Steps
    caps_type = RetrievalCaps
    rules = (*index_checks.RULES, *search_checks.RULES, *a3s_checks.RULES)
    examples = 360
    order = 3
    listing = shipped("fixtures") / "retrieval.json"
    reference = "conformance.reference.retrieval"
    reference_capabilities = {"": {"ranking": "a3s", "accounting": "a3s"}}
    strategy = strategy_from(f"{__name__}.strategies:step_lists")
    mutants = f"{__name__}.mutants"
    presets = f"{__name__}.presets"
    reads_fixtures = True

    def fixed(self, caps: RetrievalCaps, fixtures: Path | None) -> Mapping[str, Steps]:
        labelled = {
            name: case for fixture in load_fixtures(fixtures) for name, case in tasks.task_cases(fixture).items()
        }
        return {**super().fixed(caps, fixtures), **labelled}

    def run(self, subject: RetrievalEngine, case: Steps, caps: RetrievalCaps) -> Sessions:
        return running.run(subject, case)

    def situations(self, case: Steps, trace: Sessions, caps: RetrievalCaps) -> Iterator[str]:
        arisen: Mapping[str, object]
        for event in trace.events:
            if isinstance(event, Closed):
                beside = event.other and event.other[0].indexed_files
                arisen = {index_checks.TWO_SESSIONS: beside, index_checks.ABANDONED: event.life.options.abandon}
            else:
                arisen = _of_build(event) if isinstance(event, Built) else _of_search(case, event)
            yield from (situation for situation, arose in arisen.items() if arose)
        if case.label and case.label.hits and case.labelled:
            yield a3s_checks.GOLDEN

    def refusal(self, case: Steps, trace: Sessions, caps: RetrievalCaps) -> str | None:
        return trace.refusal

    def unavailable(self, case: Steps, trace: Sessions, caps: RetrievalCaps) -> str | None:
        return trace.left_out

    def observe(self, case: Steps, trace: Sessions, caps: RetrievalCaps) -> JsonObject:
        seen: JsonObject = {}
        for event in trace.events:
            if isinstance(event, Searched):
                seen[f"step {event.number:03} hits"] = None if event.hits is None else [hit.place for hit in event.hits]
                continue
            keys = ("phase", "eligible_files", "indexed_files", "failed_files", "indexed_chunks", "vector_bytes")
            if isinstance(event, Built):
                requests = {"requests": [len(request.inputs) for request in event.requests]}
                seen[f"step {event.number:03} index"] = {key: getattr(event.status, key) for key in keys} | requests
            else:
                name = f"step {event.number:03} close {event.life.options.workspace}"
                seen[name] = {key: getattr(event.status, key) for key in ("phase", "vector_records", "vector_bytes")}
        if label := case.labelled:
            seen["rank"] = search_checks.rank(trace.of(Searched)[-1].hits, label.path)
        return seen

    def measure(self, case: Steps, trace: Sessions, caps: RetrievalCaps) -> JsonObject | None:
        return tasks.measure(label, trace) if (label := case.labelled) else None

    def summarize(self, measured: Sequence[tuple[Steps, JsonObject | None]]) -> JsonObject:
        by_fixture: dict[str, list[tuple[Steps, JsonObject | None]]] = {}
        for case, figures in measured:
            if case.label:
                by_fixture.setdefault(case.label.fixture, []).append((case, figures))
        return {fixture: tasks.summarize(runs) for fixture, runs in by_fixture.items()}

    def simpler(self, case: Steps, caps: RetrievalCaps) -> Iterator[Steps]:
        """A session that opens later needs no refresh for what was written before."""
        steps = case.steps
        for early, opening in enumerate(steps):
            refresh = Refresh(workspace=opening.workspace)
            if isinstance(opening, Open) and refresh in steps[early:]:
                late = steps.index(refresh, early)
                yield replace(case, steps=(*steps[:early], *steps[early + 1 : late], opening, *steps[late + 1 :]))

    def time_limit(self, case: Steps, caps: RetrievalCaps, timeout: float) -> float:
        written = sum(max(step.size, len(step.content)) for step in case.steps if isinstance(step, Write))
        return timeout * (1 + written / 100_000)

    def show(self, case: Steps) -> list[str]:
        return show_steps(case.steps)


def _of_build(built: Built) -> Mapping[str, object]:
    admitted, failures = set(having(built, Fate.ADMITTED)), {request.failure for request in built.requests}
    earlier = set(having(built.before, Fate.ADMITTED)) if built.before else set()
    edited = admitted - earlier and admitted & earlier and built.requests and not built.faulted
    return {
        index_checks.INDEXED: len(admitted) > 1 and built.requests,
        index_checks.BARRED: built.requests and having(built, Fate.BARRED),
        index_checks.DISGUISED: built.requests and having(built, Fate.DISGUISED),
        index_checks.FULL_BATCH: len(record.texts(built.requests)) > MAX_BATCH_INPUTS and not built.faulted,
        index_checks.EDITED: edited,
        search_checks.REBUILT: admitted - earlier and admitted & earlier and built.rebuilt,
        a3s_checks.COUNTED: built.requests and a3s_checks.exactly_known(built),
        index_checks.FAULT: failures - {None} and len({request.inputs for request in built.requests}) > 1,
        a3s_checks.RETRIED: failures & set(RETRIED_FAILURES),
    }


def _of_search(case: Steps, event: Searched) -> Mapping[str, object]:
    step, hits = event.step, event.hits or ()
    before_hits = (file.data[: hit.chunk.end_byte] for hit in hits if (file := event.view.get(hit.chunk.path)))
    outside = (
        path for path in event.view if not (scope.under(step, path) and scope.included(step, path, surely=False))
    )
    return {
        search_checks.HITS: hits,
        search_checks.WIDE_HIT: not all(data.isascii() for data in before_hits),
        search_checks.STALE: event.hits is not None and not event.built,
        search_checks.NARROWED: hits and scope.plain(step, [step.path or ""]) and any(outside),
        search_checks.QUOTED: not case.provider.axes and search_checks.quoted(event),
        a3s_checks.RANKED: len(hits) > 1 and event.built and not event.built.faulted,
        search_checks.BAD_REQUEST: scope.bad(step),
    }


SUITE = Retrieval()
