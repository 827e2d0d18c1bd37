"""Retrieval engines with one fault each, in what they embed, keep or count."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from conformance.contracts.values import Json, JsonObject
from conformance.reference.retrieval import Session
from conformance.reference.retrieval.batching import Batcher
from conformance.reference.retrieval.catalog import Chunk
from conformance.reference.retrieval.index import Index
from conformance.reference.retrieval.provider import EmbeddingFailed, Provider, Vectors
from conformance.suites.retrieval.mutants.parts import part


@part("waits-for-empty-file", "terminates")
class WaitsForEmptyFile(Index):
    """Publishes a file when its last vector comes, which for an empty file is never."""

    def publish_if_whole(self, path: str) -> None:
        if self.waiting[path]:
            super().publish_if_whole(path)


@part("chunks-as-files", "file-counts")
class CountsChunksAsFiles(Index):
    """Adds to `indexed_files` for each chunk."""

    def status(self) -> JsonObject:
        return super().status() | {"indexed_files": max(self.records, len(self.vectors))}


@part("never-degraded", "file-counts")
class ReadyDespiteFailures(Index):
    """Says `ready` though files have failed."""

    def phase(self) -> str:
        return "building" if self.waiting or not self.source_revision else "ready"


@part("orphan-vectors", "vector-counts")
class OrphanVectors(Index):
    """Keeps the vectors of a file that was edited or deleted."""

    orphans = 0

    def withdraw(self, path: str) -> None:
        self.orphans += len(self.vectors.get(path, ()))
        super().withdraw(path)

    def status(self) -> JsonObject:
        return super().status() | {"vector_records": self.records + self.orphans}


@part("batch-of-65", "batch-limits")
class BatchOf65(Batcher):
    """Is off by one at the input limit."""

    def flush(self, inputs: int, text_bytes: int, slack: int) -> str | None:
        return super().flush(inputs - 1, text_bytes, slack)


@part("batch-in-characters", "batch-limits")
class BatchInCharacters(Batcher):
    """Holds a batch's characters, not its bytes, to the limit."""

    def add(self, chunks: Sequence[Chunk]) -> None:
        super().add([replace(chunk, end_byte=chunk.start_byte + len(chunk.text)) for chunk in chunks])


@part("batch-per-file", "amplification")
class BatchPerFile(Batcher):
    """Never packs two files into one request."""

    def take(self, is_wanted: Callable[[Chunk], bool]) -> list[Chunk]:
        batch = super().take(is_wanted)
        own = [chunk for chunk in batch if chunk.path == batch[0].path]
        self.queue.extendleft(reversed(batch[len(own) :]))
        return own


@part("gives-up", "fault-contained")
class GivesUp(Index):
    """Fails all that still waits when one batch fails."""

    def reject(self, batch: Sequence[Chunk], reason: str) -> None:
        for path in list(self.waiting):
            self.fail(path, reason)


@part("hides-failure", "fault-contained")
class HidesFailure(Provider):
    """Puts a placeholder in place of the vectors of a failed batch."""

    def embed(self, texts: Mapping[str, str], on_request: Callable[[], None] = lambda: None) -> Vectors:
        try:
            return super().embed(texts, on_request)
        except EmbeddingFailed:
            values = [1] + [0] * (self.descriptor.dimension - 1)
            return self.vectors({"vectors": [{"id": key, "values": values} for key in texts]}, list(texts))


@part("checks-first-vector", "fault-contained")
class ChecksFirstVector(Provider):
    """Checks the length of a reply's first vector only, and pads the others."""

    def rows(self, vectors: list[JsonObject], ids: list[str]) -> list[Json]:
        size = len(vectors[0]["values"])
        return [row + [0] * (size - len(row)) for row in super().rows(vectors, ids)]


@part("close-keeps-vectors", "close-releases")
class CloseKeepsVectors(Session):
    """Stops the provider on close, but keeps the index."""

    def close(self) -> None:
        self.provider.closed.set()

    def status(self) -> JsonObject:
        return super().status() | ({"phase": "closed"} if self.provider.closed.is_set() else {})


@part("builds-after-close", "close-releases")
class BuildsAfterClose(Session):
    """Reports that it is closed, but leaves the builder running."""

    def close(self) -> None:
        self._last_status = self.index.status()

    @property
    def closed(self) -> bool:
        return False


@part("reply-order", "finds")
class ReplyOrder(Provider):
    """Pairs vectors with inputs by position, not by id."""

    def rows(self, vectors: list[JsonObject], ids: list[str]) -> list[Json]:
        super().rows(vectors, ids)
        return [vector["values"] for vector in vectors]


@part("leaks-bytes", "edit-equals-rebuild")
class LeaksBytes(Index):
    """Never gives back the bytes of a file that was edited or deleted."""

    def account(self, path: str, chunks: int, sign: int) -> None:
        super().account(path, chunks, sign)
        self.bytes += self.vector_bytes(path, chunks) * (sign < 0)


@part("path-characters", "a3s-accounting", accounting="a3s")
class PathCharacters(Index):
    """Counts a path's characters, not its bytes, in `vector_bytes`."""

    def vector_bytes(self, path: str, chunks: int) -> int:
        return super().vector_bytes("x" * len(path), chunks)


@part("late-flush", "a3s-accounting", accounting="a3s")
class LateFlush(Batcher):
    """Credits every batch to the end of the generation."""

    def flush(self, inputs: int, text_bytes: int, slack: int) -> str | None:
        return super().flush(inputs, text_bytes, slack) and "generation_complete_flushes"


@part("retries-everything", "a3s-retries", accounting="a3s")
class RetriesEverything(Provider):
    """Also retries a failure that cannot pass, such as a bad key."""

    def retries(self, failure: EmbeddingFailed, attempt: int) -> bool:
        return attempt < self.limits.max_retries
