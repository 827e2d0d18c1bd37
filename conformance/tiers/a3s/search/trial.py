"""One task, in a workspace and a session of its own."""

from collections.abc import Iterator

from conformance.contracts.retrieval import RetrievalCaps
from conformance.contracts.values import Json, JsonObject, Value
from conformance.engine.display import show
from conformance.runner.session import Session
from conformance.suites.retrieval.case import Open
from conformance.suites.retrieval.fixture import Fixture, Task
from conformance.suites.retrieval.record import reachable
from conformance.suites.retrieval.tasks import oracle
from conformance.tiers.a3s import in_worker
from conformance.tiers.a3s.in_worker import State
from conformance.tiers.a3s.records import INDEX_FIGURES, Stages, batching, check_batching, counters, figures
from conformance.tiers.a3s.sampling import Sampler
from conformance.tiers.a3s.search import protocol
from conformance.tiers.a3s.search.summary import Batching
from conformance.tiers.a3s.turn import DIVERGED, SUBJECT_FAILED, Turn
from conformance.tiers.a3s.workspace import Workspace, folder_of
from conformance.tiers.outcome import SubjectFailed

_READY_MS = 10_000
_STATUS = ("phase", "coverageBps", *INDEX_FIGURES)


class Trial(Value):
    fixture: Fixture
    task: Task
    turn: Turn
    # None if the session did not last until its close.
    stages: Stages | None = None
    # What the subject did wrong, beyond what the gates measure.
    faults: tuple[str, ...] = ()

    @property
    def answered(self) -> bool:
        """The turn shows what the model does."""
        return not self.turn.unanswered and self.turn.failure not in (DIVERGED, SUBJECT_FAILED)

    @property
    def found(self) -> JsonObject:
        """The metadata of the first search that ran."""
        return next((call.metadata for call in self.turn.calls if not call.exit_code), {})

    @property
    def paths(self) -> list[str]:
        return [result["path"] for result in self.found.get("results", ())]

    def run(self) -> JsonObject:
        """As the record has it."""
        turn, paths, wanted = self.turn, self.paths, self.task.expected_path
        return {
            "task": self.task.name,
            "completionCorrect": self.answered and not protocol.mistake(self.task, turn),
            "toolProtocolOk": self.answered and not protocol.breach(self.task, turn),
            "expectedPathRank": paths.index(wanted) + 1 if wanted in paths else None,
            "resultCount": len(paths),
            **_reranking(self.found),
            "turnElapsedMs": turn.elapsed_ms if turn.messages else None,
            **figures(turn, "promptTokens", "completionTokens", "totalTokens"),
            **_observed(self.stages, self.fixture),
            "returnedModel": turn.model,
            "failureKind": turn.failure,
            "faults": list(self.faults),
        }


def slot(fixture: Fixture, task: Task) -> str:
    return f"{fixture.fixture_id}.{task.name}"


def try_task(session: Session, sampler: Sampler, fixture: Fixture, task: Task) -> Trial:
    caps = session.tester("retrieval").caps
    assert isinstance(caps, RetrievalCaps)
    try:
        with folder_of(fixture.files()) as root:
            workspace = Workspace(session, root, session.limits.timeout)
            opened = workspace.open(Open(fixture.chunking, fixture.rerank.requested_mode), oracle(fixture))
            ready = workspace.ask(in_worker.settle)
            check_batching(ready.status, Batching)
            prompt = protocol.prompt(task)
            turn = sampler.turn(
                slot(fixture, task), workspace, protocol.GUIDELINES, prompt, protocol.TOOLS, protocol.ROUNDS
            )
            stages = Stages(opened, ready, workspace.ask(in_worker.close))
    except SubjectFailed as error:
        return Trial(fixture, task, Turn(failure=SUBJECT_FAILED, cause="the subject failed"), None, (str(error),))
    compared = list(_of_index(fixture, ready, caps))
    if not protocol.breach(task, turn):
        compared += _of_search(fixture, turn.calls[0].metadata, stages.closed, caps)
    faults = [f"{what} is {show(got, 60)}, not {show(wanted, 60)}" for what, got, wanted in compared if got != wanted]
    if turn.failure == DIVERGED:
        faults.append(f"no answer is recorded for what the subject did: {turn.cause}")
    if sampler.provenance == "live" and ready.elapsed_ms > _READY_MS:
        faults.append(f"the index took over {_READY_MS // 1000} s to be ready")
    return Trial(fixture, task, turn, stages, tuple(faults))


def _of_index(fixture: Fixture, ready: State, caps: RetrievalCaps) -> Iterator[tuple[str, Json, Json]]:
    status, sent, corpus = ready.status, counters(ready), fixture.corpus
    yield "phase", status.phase, "ready"
    yield "eligible_files", status.eligible_files, corpus.text_file_count
    yield "indexed_files", status.indexed_files, corpus.text_file_count
    yield "failed_files", status.failed_files, 0
    yield "vector_records", status.vector_records, status.indexed_chunks
    if caps.accounting != "any":
        own = batching(status)
        yield "coverage_bps", status.coverage_bps, 10_000
        yield "indexed_chunks", status.indexed_chunks, corpus.expected_chunk_count
        yield "the count of inputs sent", sent["documentInputs"], corpus.expected_chunk_count
        yield "batching.document_inputs", own.get("documentInputs"), sent["documentInputs"]
        yield "batching.document_provider_requests", own.get("documentProviderRequests"), sent["documentRequests"]
        yield "having a time_to_first_ready_ms", own.get("timeToFirstReadyMs") is not None, True


def _of_search(
    fixture: Fixture, found: JsonObject, end: State, caps: RetrievalCaps
) -> Iterator[tuple[str, Json, Json]]:
    for key in ("queryRequests", "queryInputs"):
        yield key, counters(end)[key], 1
    if caps.ranking != "any":
        for key, stated in _reranking(found).items():
            yield key, stated, fixture.rerank.algorithm if key == "algorithm" else fixture.rerank.requested_mode


def _reranking(found: JsonObject) -> JsonObject:
    rerank = found.get("rerank") or {}
    modes = {"rerankRequestedMode": rerank.get("requestedMode"), "rerankAppliedMode": rerank.get("appliedMode")}
    return {"algorithm": found.get("algorithm"), **modes}


def _observed(stages: Stages | None, fixture: Fixture) -> JsonObject:
    if stages is None:
        nothing = dict.fromkeys(("sessionConstructionMs", "indexReadyMs", "closeMs", *_STATUS))
        provider = {"documentRequests": 0, "nonTextInputs": 0}
        return nothing | {"batching": {}, "provider": provider, "releasedAfterClose": False}
    now = stages.ready.status
    return {
        **stages.times(),
        **figures(now, *_STATUS),
        "batching": batching(now),
        "provider": counters(stages.closed),
        "reachableRequests": reachable(stages.closed.requests, (file.content for file in fixture.text_files())),
        "releasedAfterClose": stages.closed.status.released,
    }
