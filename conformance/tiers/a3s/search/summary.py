"""A record's summary and gates, from its runs alone. It reads the records of A3S Code's runners too."""

from typing import Annotated

from msgspec import Meta

from conformance.contracts.values import Foreign, JsonObject
from conformance.engine import codec
from conformance.suites.retrieval import metrics
from conformance.suites.retrieval.index_checks import MAX_AMPLIFICATION
from conformance.tiers.a3s.records import Count, Counters

RECORD = "WSR_SDK_DEEPSEEK_EVAL"


class Batching(Foreign, rename="camel"):
    document_provider_requests: Count = 0
    batch_limit_lower_bound: Count = 0
    time_to_first_ready_ms: Count | None = None
    non_text_inputs: Count = 0


class Run(Foreign, rename="camel"):
    task: str
    completion_correct: bool
    tool_protocol_ok: bool
    expected_path_rank: Annotated[int, Meta(ge=1, le=2**53)] | None
    result_count: Count
    batching: Batching
    provider: Counters
    released_after_close: bool
    session_construction_ms: Count | None = None
    index_ready_ms: Count | None = None
    turn_elapsed_ms: Count | None = None
    close_ms: Count | None = None
    total_tokens: Count = 0
    # Our additions. A3S Code's runners stop at a fault, and print no record.
    reachable_requests: Count | None = None
    failure_kind: str | None = None
    faults: tuple[str, ...] = ()

    @property
    def requests(self) -> int:
        """An engine cannot lower the figure by counting too few."""
        return max(self.provider.document_requests, self.batching.document_provider_requests)

    @property
    def fewest_requests(self) -> int:
        return self.batching.batch_limit_lower_bound if self.reachable_requests is None else self.reachable_requests

    @property
    def non_text_inputs(self) -> int:
        return max(self.provider.non_text_inputs, self.batching.non_text_inputs)


class _Record(Foreign):
    runs: tuple[Run, ...]


def recompute(record: JsonObject) -> JsonObject:
    runs = codec.decode(record, _Record, "the record").runs
    summary = _summary(runs)
    held = {
        "taskAccuracy": summary["taskAccuracy"] == 1,
        "toolProtocol": summary["toolProtocolRate"] == 1,
        "recallAt5": summary["recallAt5"] == 1,
        "requestAmplification": 0 < summary["documentRequestAmplification"] <= MAX_AMPLIFICATION,
        "nonTextEgress": summary["nonTextProviderInputs"] == 0,
        "releasedAfterClose": summary["releasedAfterCloseRate"] == 1,
        "infrastructure": not any(run.failure_kind or run.faults for run in runs),
    }
    gates = {gate: bool(runs) and passed for gate, passed in held.items()}
    return {"summary": summary, "gates": gates, "allGatesPassed": all(gates.values())}


def _summary(runs: tuple[Run, ...]) -> JsonObject:
    returned = sum(run.result_count for run in runs)
    requests, fewest = sum(run.requests for run in runs), sum(run.fewest_requests for run in runs)
    return {
        "taskAccuracy": metrics.ratio(sum(run.completion_correct for run in runs), len(runs)),
        "toolProtocolRate": metrics.ratio(sum(run.tool_protocol_ok for run in runs), len(runs)),
        **metrics.quality([run.expected_path_rank for run in runs], returned),
        "documentRequestAmplification": metrics.ratio(requests, fewest),
        "meanReturnedResults": metrics.ratio(returned, len(runs)),
        **metrics.percentiles("sessionConstruction", (run.session_construction_ms for run in runs)),
        **metrics.percentiles("indexReady", (run.index_ready_ms for run in runs)),
        **metrics.percentiles("timeToFirstReady", (run.batching.time_to_first_ready_ms for run in runs)),
        **metrics.percentiles("turn", (run.turn_elapsed_ms for run in runs)),
        **metrics.percentiles("close", (run.close_ms for run in runs)),
        "totalTokens": sum(run.total_tokens for run in runs),
        "nonTextProviderInputs": sum(run.non_text_inputs for run in runs),
        "releasedAfterCloseRate": metrics.ratio(sum(run.released_after_close for run in runs), len(runs)),
    }
