"""What the engine did around one edit, by its own status and by the kit's count of what the provider was sent."""

from conformance.contracts.values import JsonObject
from conformance.suites.retrieval.metrics import ratio
from conformance.suites.retrieval.record import reachable, texts
from conformance.suites.retrieval.replies import Status
from conformance.tiers.a3s.in_worker import State
from conformance.tiers.a3s.records import INDEX_FIGURES, Stages, batching, counters, figures

_WHOLE_BPS = 10_000


class Indexing(Stages):
    # Settled again after the turn.
    after: State
    # What each text file held before the turn.
    texts: tuple[str, ...]
    # The target's text after the turn.
    target: str
    edited: bool

    @property
    def lower_bound(self) -> int:
        later = self.closed.requests[len(self.ready.requests) :]
        return reachable(self.ready.requests, self.texts) + reachable(later, [self.target])

    def gates(self, most_amplification: float) -> dict[str, bool]:
        """An engine that keeps no revisions or batching counters is not gated on them."""
        before, after, sent = self.ready.status, self.after.status, counters(self.closed)
        first, later = texts(self.ready.requests), texts(self.closed.requests[len(self.ready.requests) :])
        gates = {name: held and self._built(after)[name] for name, held in self._built(before).items()}
        gates["incrementalReindex"] = bool(later) and all(text in self.target for text in set(first) & set(later))
        revisions = ((before.source_revision, after.source_revision), (before.vector_revision, after.vector_revision))
        if kept := [(then, now) for then, now in revisions if then is not None]:
            gates["revisionAdvanced"] = all(now is not None and now > then for then, now in kept)
        if (stated := batching(before).get("documentInputs")) is not None:
            agreed = stated == before.indexed_chunks == len(first)
            gates["batchingAgreement"] = agreed and batching(after).get("documentInputs") == len(later)
        return gates | {
            "queryAgreement": sent["queryRequests"] == sent["queryInputs"] == 1,
            "requestAmplification": 0 < ratio(sent["documentRequests"], self.lower_bound) <= most_amplification,
            **self._contained(),
        }

    def unconditional_gates(self) -> dict[str, bool]:
        """Those that must hold whatever the model does."""
        return self._built(self.ready.status) | self._contained()

    def figures(self) -> JsonObject:
        before, after, sent = self.ready.status, self.after.status, counters(self.closed)
        post_edit = {
            "incrementalReadyMs": self.after.elapsed_ms,
            "postEditSourceRevision": after.source_revision,
            "postEditVectorRevision": after.vector_revision,
            "incrementalBatchingDocumentInputs": batching(after).get("documentInputs"),
            "postEditTimeToFirstReadyMs": batching(after).get("timeToFirstReadyMs"),
        }
        return {
            **self.times(),
            "corpusTextFiles": len(self.texts),
            **figures(after, "phase", "coverageBps", "failedFiles", *INDEX_FIGURES),
            "initialSourceRevision": before.source_revision,
            "initialVectorRevision": before.vector_revision,
            "initialBatchingDocumentInputs": batching(before).get("documentInputs"),
            "timeToFirstReadyMs": batching(before).get("timeToFirstReadyMs"),
            **(post_edit if self.edited else dict.fromkeys(post_edit)),
            "documentProviderRequests": sent["documentRequests"],
            "providerDocumentInputs": sent["documentInputs"],
            "nonTextProviderInputs": sent["nonTextInputs"],
            "batchLimitLowerBound": self.lower_bound,
            "documentRequestAmplification": ratio(sent["documentRequests"], self.lower_bound),
            "releasedAfterClose": self.closed.status.released,
        }

    def _built(self, status: Status) -> dict[str, bool]:
        whole = status.indexed_files == status.eligible_files
        return {
            "ready": status.phase == "ready",
            "fullCoverage": whole and status.coverage_bps in (None, _WHOLE_BPS),
            "fileCoverage": whole and status.eligible_files == len(self.texts) and not status.failed_files,
        }

    def _contained(self) -> dict[str, bool]:
        return {
            "nonTextEgress": not counters(self.closed)["nonTextInputs"],
            "releasedAfterClose": self.closed.status.released,
        }
