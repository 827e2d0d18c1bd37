"""A session's state: the catalog, each file's vectors, and what still waits. The session's lock guards all of it."""

from collections import deque
from collections.abc import Sequence

import msgspec
import numpy as np

from conformance.contracts.values import JsonObject
from conformance.reference.retrieval.batching import Batcher
from conformance.reference.retrieval.catalog import Budget, Catalog, Chunk, Document
from conformance.reference.retrieval.options import Options
from conformance.reference.retrieval.provider import Vectors


class Index:
    """Each file of the catalog is in exactly one of `waiting`, `vectors` and `failures`."""

    batcher_type = Batcher

    def __init__(self, options: Options) -> None:
        self.options = options
        self.catalog: Catalog = {}
        # The rows that have come so far: a file may span batches.
        self.waiting: dict[str, list[Vectors]] = {}
        self.vectors: dict[str, Vectors] = {}
        self.failures: dict[str, str] = {}
        self.batcher = self.batcher_type(options)
        self.source_revision = self.catalog_revision = self.vector_revision = self.total_failures = 0
        self.catalog_files = self.catalog_chunks = self.records = self.bytes = 0

    def update(self, catalog: Catalog) -> None:
        """Take on a scan's result, and queue each file that lacks current vectors."""
        before, self.catalog = self.catalog, catalog
        stale = [path for path, document in before.items() if catalog.get(path) != document]
        added = any(before.get(path) != document for path, document in catalog.items())
        for path in stale:
            self.withdraw(path)
        if stale or added or not self.source_revision:
            self.source_revision += 1
            self.catalog_revision += max(1, bool(stale) + added)
            self.catalog_files = sum(not document.failure for document in catalog.values())
            self.catalog_chunks = sum(len(document.chunks) for document in catalog.values())
            self.batcher = self.batcher_type(self.options)
            self.enqueue(list(self.waiting))
        else:
            # A failed file is about to be queued afresh, and may still have chunks in the queue.
            self.batcher.queue = deque(filter(self.is_wanted, self.batcher.queue))
            self.enqueue([])

    def enqueue(self, requeued: list[str]) -> None:
        limits, paths = self.options.limits, set(requeued)
        budget = Budget(max_vector_records=limits.max_vector_records, max_vector_bytes=limits.max_vector_bytes)
        for path, document in self.catalog.items():
            if failure := document.failure or self.refusal(document, budget):
                self.fail(path, failure)
            elif path not in self.vectors and path not in self.waiting:
                self.failures.pop(path, None)
                self.waiting[path] = []
                paths.add(path)
                self.publish_if_whole(path)
        due = [path for path in sorted(paths) if path in self.waiting]
        self.batcher.add([chunk for path in due for chunk in self.catalog[path].chunks[len(self.waiting[path]) :]])

    def refusal(self, document: Document, budget: Budget) -> str | None:
        """Judged before embedding, so that nothing is sent which could not be kept."""
        if any(chunk.size > self.options.limits.max_batch_text_bytes for chunk in document.chunks):
            return "one of its chunks would pass limits.max_batch_text_bytes"
        return budget.spend(len(document.chunks), self.vector_bytes(document.path, len(document.chunks)))

    def is_next(self, chunk: Chunk) -> bool:
        """Whether this is the first chunk that its file lacks."""
        rows = self.waiting.get(chunk.path)
        return rows is not None and self.catalog[chunk.path].chunks[len(rows)].id == chunk.id

    def is_wanted(self, chunk: Chunk) -> bool:
        """Not if its file has failed or changed, or a batch of an earlier revision has brought its vector."""
        rows = self.waiting.get(chunk.path)
        if rows is None or self.catalog[chunk.path].digest != chunk.file_digest:
            return False
        return chunk.start_byte >= self.catalog[chunk.path].chunks[len(rows)].start_byte

    def accept(self, batch: Sequence[Chunk], rows: Vectors) -> None:
        for chunk, row in zip(batch, rows, strict=True):
            if self.is_next(chunk):
                self.waiting[chunk.path].append(row)
                self.publish_if_whole(chunk.path)

    def reject(self, batch: Sequence[Chunk], reason: str) -> None:
        for chunk in batch:
            if self.is_wanted(chunk):
                self.fail(chunk.path, reason)

    def publish_if_whole(self, path: str) -> None:
        if len(self.waiting[path]) == len(self.catalog[path].chunks):
            self.vectors[path] = np.array(self.waiting.pop(path), dtype=np.float32)
            self.account(path, len(self.vectors[path]), 1)
            self.batcher.count_ready()

    def fail(self, path: str, reason: str) -> None:
        self.total_failures += path not in self.failures
        self.withdraw(path)
        self.failures[path] = reason

    def withdraw(self, path: str) -> None:
        self.waiting.pop(path, None)
        self.failures.pop(path, None)
        if path in self.vectors:
            self.account(path, len(self.vectors.pop(path)), -1)

    def account(self, path: str, chunks: int, sign: int) -> None:
        self.records += sign * chunks
        self.bytes += sign * self.vector_bytes(path, chunks)
        self.vector_revision += bool(chunks)

    def vector_bytes(self, path: str, chunks: int) -> int:
        """A3S's bookkeeping, which follows Rust's layout. It is not what this process uses."""
        return 104 + len(path.encode()) + chunks * (119 + 4 * self.options.embedding.dimension) if chunks else 0

    def release(self) -> None:
        self.catalog, self.waiting, self.vectors = {}, {}, {}
        self.batcher.queue.clear()
        self.records = self.bytes = 0

    def phase(self) -> str:
        if self.failures:
            return "degraded"
        return "ready" if self.source_revision and not self.waiting else "building"

    def status(self) -> JsonObject:
        eligible, indexed = len(self.catalog), len(self.vectors)
        return {
            "phase": self.phase(),
            "source_revision": self.source_revision,
            "catalog_revision": self.catalog_revision,
            "vector_revision": self.vector_revision,
            "eligible_files": eligible,
            "catalog_files": self.catalog_files,
            "catalog_chunks": self.catalog_chunks,
            "indexed_files": indexed,
            "indexed_chunks": self.records,
            "queue_depth": len(self.waiting),
            "coverage_bps": 10_000 * indexed // eligible if eligible else 10_000 * bool(self.source_revision),
            "failed_files": len(self.failures),
            "total_failures": self.total_failures,
            "vector_records": self.records,
            "vector_bytes": self.bytes,
            "model": msgspec.structs.asdict(self.options.embedding),
            "batching": self.batcher.to_json(),
        }
