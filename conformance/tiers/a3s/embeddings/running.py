"""One model on one fixture: a session, and a direct semantic and hybrid search for each task."""

from conformance.contracts.values import JsonObject, Value
from conformance.engine import codec
from conformance.runner.session import Session
from conformance.suites.retrieval import metrics, record, search_checks
from conformance.suites.retrieval.case import Open
from conformance.suites.retrieval.fixture import Fixture, Task, corpus_digest
from conformance.suites.retrieval.tasks import governed_search
from conformance.tiers.a3s import in_worker, records
from conformance.tiers.a3s.embeddings.assessment import recompute_case
from conformance.tiers.a3s.embeddings.matrix import Rerank
from conformance.tiers.a3s.encoders import PROVIDER, Model
from conformance.tiers.a3s.workspace import Workspace, folder_of, load_model

READY_SECONDS = 60.0


class Trial(Value):
    session: Session
    fixture: Fixture
    # Whether the latency ceilings decide.
    qualify: bool

    def run(self, model: Model, rerank: Rerank) -> JsonObject:
        """The case's record. Raises Unavailable without the model, and SubjectFailed."""
        fixture = self.fixture
        dimension, load_ms, _ = load_model(self.session, model)
        options = Open(fixture.chunking, "rrf_only" if rerank == "rrf-only" else rerank)
        with folder_of(fixture.files()) as root:
            workspace = Workspace(self.session, root, READY_SECONDS)
            opened, ready = workspace.open(options, model), workspace.ask(in_worker.settle)
            runs = [_searches(workspace, task) for task in fixture.tasks]
            max_tokens, cut = workspace.ask(in_worker.truncated, model)
            closed = workspace.ask(in_worker.close)
        status, counters = ready.status, records.counters(closed)
        # Another engine need not count as A3S does, so the bound comes from the kit's own record.
        fewest = record.reachable(ready.requests, (file.content for file in fixture.text_files()))
        batching = records.batching(status) | {"batchLimitLowerBound": fewest}
        exact = self.session.identity.capabilities.get("accounting", "any") != "any"
        report: JsonObject = {
            "schemaVersion": 1,
            "fixtureId": fixture.fixture_id,
            "fixtureDigest": corpus_digest(fixture.files()),
            "provider": PROVIDER,
            "model": model.name,
            "revision": model.revision,
            "dimension": dimension,
            "localFilesOnly": model.local_files_only,
            "queryPrefix": model.query_prefix,
            "passagePrefix": model.passage_prefix,
            "truncation": {
                "maxTokens": max_tokens,
                "chunks": len(cut),
                "paths": [file.path for file in fixture.text_files() if any(text in file.content for text in cut)],
            },
            "chunking": codec.encode(fixture.chunking),
            "rerankMode": rerank,
            "provenance": "live",
            "expectedFiles": fixture.corpus.text_file_count,
            "expectedChunks": fixture.corpus.expected_chunk_count if exact else None,
            "latencyDecides": self.qualify,
            "summary": {
                "modelLoadMs": load_ms,
                **records.Stages(opened, ready, closed).times(),
                "timeToFirstReadyMs": batching.get("timeToFirstReadyMs"),
                **metrics.percentiles("embeddingCall", closed.latency_ms),
                "releasedAfterClose": closed.status.released,
            },
            "status": records.figures(status, "phase", *records.INDEX_FIGURES) | {"batching": batching},
            "providerMetrics": counters | {"latencyMs": list(closed.latency_ms)},
            "runs": runs,
        }
        found = recompute_case(report)
        return report | found | {"summary": found["summary"] | report["summary"]}


def _searches(workspace: Workspace, task: Task) -> JsonObject:
    run: JsonObject = {"task": task.name, "expectedPath": task.expected_path}
    for mode in ("semantic", "hybrid"):
        result, reply, elapsed = workspace.ask(in_worker.search, governed_search(task.query).request() | {"mode": mode})
        run |= {
            f"{mode}Rank": search_checks.rank(result.hits, task.expected_path),
            f"{mode}Returned": len(result.hits),
            f"{mode}Ms": elapsed,
            f"{mode}Paths": [hit.chunk.path for hit in result.hits],
        }
    rerank = reply.get("rerank")
    return run | {"algorithm": rerank.get("algorithm") if isinstance(rerank, dict) else None}
