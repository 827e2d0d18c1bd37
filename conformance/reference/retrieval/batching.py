"""Packing chunks into provider requests."""

import time
from collections import Counter, deque
from collections.abc import Callable, Sequence

from conformance.contracts.values import JsonObject
from conformance.reference.retrieval.catalog import Chunk
from conformance.reference.retrieval.options import Options

# In order of precedence.
_LIMIT_FLUSHES = ("input_limit_flushes", "text_byte_limit_flushes", "vector_byte_limit_flushes")
_COUNTERS = (
    "document_inputs",
    "document_text_bytes",
    "document_batches",
    "document_provider_requests",
    "batch_limit_lower_bound",
    *_LIMIT_FLUSHES,
    "generation_complete_flushes",
    "non_text_inputs",
)


class Batcher:
    """Serves one catalog revision, and keeps its counters."""

    def __init__(self, options: Options) -> None:
        limits = options.limits
        self.limits = (limits.max_batch_inputs, limits.max_batch_text_bytes, limits.max_batch_vector_bytes)
        self.vector_bytes = 4 * options.embedding.dimension
        self.queue: deque[Chunk] = deque()
        self.counts: Counter[str] = Counter()
        self.started = time.monotonic()
        self.first_ready_ms: int | None = None

    def add(self, chunks: Sequence[Chunk]) -> None:
        self.queue.extend(chunks)
        totals = self.load(len(chunks), sum(chunk.size for chunk in chunks))
        bounds = (-(-total // limit) for total, limit in zip(totals, self.limits, strict=True))
        self.counts["batch_limit_lower_bound"] += max(bounds)

    def take(self, is_wanted: Callable[[Chunk], bool]) -> list[Chunk]:
        """The next batch; empty when there is no more to send."""
        batch: list[Chunk] = []
        size, flush = 0, None
        while self.queue and not flush:
            if not is_wanted(chunk := self.queue[0]):
                self.queue.popleft()
            elif not (flush := self.flush(len(batch) + 1, size + chunk.size, slack=1)):
                batch.append(self.queue.popleft())
                size += chunk.size
                flush = self.flush(len(batch), size, slack=0)
        if batch:
            self.counts.update(document_batches=1, document_inputs=len(batch), document_text_bytes=size)
            self.counts[flush or "generation_complete_flushes"] += 1
        return batch

    def flush(self, inputs: int, text_bytes: int, slack: int) -> str | None:
        """The counter of the first limit that such a batch meets (slack 0) or passes (slack 1)."""
        loads = zip(_LIMIT_FLUSHES, self.load(inputs, text_bytes), self.limits, strict=True)
        return next((name for name, load, limit in loads if load >= limit + slack), None)

    def load(self, inputs: int, text_bytes: int) -> tuple[int, int, int]:
        return inputs, text_bytes, inputs * self.vector_bytes

    def count_request(self) -> None:
        self.counts["document_provider_requests"] += 1

    def count_ready(self) -> None:
        if self.first_ready_ms is None:
            self.first_ready_ms = int((time.monotonic() - self.started) * 1000)

    def to_json(self) -> JsonObject:
        return {name: self.counts[name] for name in _COUNTERS} | {"time_to_first_ready_ms": self.first_ready_ms}
