"""Retrieval engines with one fault each."""

import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import msgspec

from conformance.contracts.retrieval import MAX_LIMIT
from conformance.contracts.values import Json, JsonObject
from conformance.mutants.mutant import Maker, mutant
from conformance.reference.retrieval import Session
from conformance.reference.retrieval.admission import Admission, Source
from conformance.reference.retrieval.batching import Batcher
from conformance.reference.retrieval.catalog import Catalog, Cataloguer, Chunk, Document
from conformance.reference.retrieval.channels import Channels, Found
from conformance.reference.retrieval.fusion import Candidate, Fusion
from conformance.reference.retrieval.index import Index
from conformance.reference.retrieval.listing import IgnoreFile, Listing
from conformance.reference.retrieval.provider import EmbeddingFailed, Provider, Vectors
from conformance.reference.retrieval.request import Request
from conformance.reference.retrieval.rerank import Reranker
from conformance.reference.retrieval.search import Search

# Each part, and the class that holds it as `<part>_type`. The inner ones come first.
_OWNERS: Mapping[type, type] = {
    Batcher: Index,
    **dict.fromkeys((Channels, Fusion, Reranker), Search),
    **dict.fromkeys((Listing, Admission, Cataloguer, Index, Provider, Search), Session),
}


def part(name: str, check: str, **capabilities: str) -> Callable[[Maker], Maker]:
    """Register the engine that has this subclass in place of one of its parts."""

    def register(faulty: Maker) -> Maker:
        def engine() -> SimpleNamespace:
            whole: Json = faulty
            for kind, owner in _OWNERS.items():
                if issubclass(whole, kind):
                    whole = type(owner.__name__, (owner,), {f"{kind.__name__.lower()}_type": whole})
            return SimpleNamespace(open=whole)

        engine.__doc__ = faulty.__doc__
        mutant(f"retrieval-{name}", f"retrieval.{check}", **capabilities)(engine)
        return faulty

    return register


@part("empty-scope", "no-crash")
class EmptyScope(Channels):
    """Divides by the number of matching chunks, which may be none."""

    def bm25(self, terms: Sequence[str], chunks: Sequence[Chunk]) -> Iterable[tuple[float, Chunk]]:
        weight = 1 / len(chunks)
        return ((score * weight, chunk) for score, chunk in super().bm25(terms, chunks))


@part("waits-for-empty-file", "terminates")
class WaitsForEmptyFile(Index):
    """Publishes a file when its last vector comes, which for an empty file is never."""

    def publish_if_whole(self, path: str) -> None:
        if self.waiting[path]:
            super().publish_if_whole(path)


@part("shared-cache", "session-isolation")
class SharedCache(Session):
    """Keeps files in one cache for the process, by relative path, until a session closes."""

    cache: dict[str, Source] = {}

    def sources(self) -> Iterator[Source]:
        self.cache.update({source.path: source for source in super().sources()})
        return iter([self.cache[path] for path in sorted(self.cache)])

    def close(self) -> None:
        super().close()
        self.cache.clear()


@part("case-sensitive-bars", "no-egress")
class CaseSensitiveBars(Admission):
    """Bars `.env` and `node_modules` only in lower case."""

    def is_barred(self, path: str) -> bool:
        return super().is_barred("".join("x" if letter.isupper() else letter for letter in path))


@part("follows-links", "no-egress")
class FollowsLinks(Admission):
    """Reads whatever a link leads to."""

    def link_failure(self, path: str, hard_links: int) -> str | None:
        return None


@part("top-ignore-file-only", "no-egress")
class TopIgnoreFileOnly(Listing):
    """Reads no ignore file below the top folder."""

    def read(self, folder: Path, *files: Path) -> tuple[IgnoreFile, ...]:
        return super().read(folder, *files) if folder == self.root else ()


@part("env-suffix", "no-disguised-egress")
class EnvSuffix(Admission):
    """Bars `.env`, but not `prod.env`."""

    def is_env_file(self, name: str) -> bool:
        return False


@part("trusts-names", "no-disguised-egress")
class TrustsNames(Admission):
    """Never looks inside a file that has a text extension."""

    def is_disguised(self, data: bytes) -> bool:
        return False


@part("drops-last-chunk", "coverage")
class DropsLastChunk(Cataloguer):
    """Loses the remainder of a file that has several chunks."""

    def document(self, source: Source, source_revision: int) -> Document:
        whole = super().document(source, source_revision)
        return replace(whole, chunks=whole.chunks[:-1] or whole.chunks)


@part("edits-by-size", "coverage")
class EditsBySize(Cataloguer):
    """Takes a file of the same size for unchanged."""

    def is_unchanged(self, document: Document, source: Source) -> bool:
        return bool(document.chunks) and not source.failure and document.chunks[-1].end_byte == len(source.data)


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


@part("batch-per-file", "amplification")
class BatchPerFile(Batcher):
    """Never packs two files into one request."""

    def take(self, is_wanted: Callable[[Chunk], bool]) -> list[Chunk]:
        batch = super().take(is_wanted)
        own = [chunk for chunk in batch if chunk.path == batch[0].path]
        self.queue.extendleft(reversed(batch[len(own) :]))
        return own


@part("rebuilds-all", "incremental")
class RebuildsAll(Cataloguer):
    """Chunks and embeds every file again on a refresh."""

    def is_unchanged(self, document: Document, source: Source) -> bool:
        return False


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


@part("unverified-hits", "hits-current")
class UnverifiedHits(Search):
    """Does not reread a file before it returns a hit."""

    def is_current(self, chunk: Chunk) -> bool:
        return True


@part("character-offsets", "hits-faithful")
class CharacterOffsets(Cataloguer):
    """Gives offsets in characters."""

    def chunks(self, source: Source, digest: str, source_revision: int) -> Iterator[Chunk]:
        for chunk in super().chunks(source, digest, source_revision):
            start = len(source.data[: chunk.start_byte].decode())
            yield replace(chunk, start_byte=start, end_byte=start + len(chunk.text))


@part("splitlines", "hits-faithful")
class Splitlines(Cataloguer):
    """Counts lines with `str.splitlines`, which also breaks at a form feed and U+2028."""

    def chunks(self, source: Source, digest: str, source_revision: int) -> Iterator[Chunk]:
        for chunk in super().chunks(source, digest, source_revision):
            yield replace(chunk, end_line=chunk.start_line + len(chunk.text.splitlines()) - 1)


@part("include-ignored", "hits-in-scope")
class SemanticIgnoresInclude(Search):
    """Filters the vectors by `path`, but not by `include`."""

    def documents(self, covers: Callable[[str], bool]) -> list[Document]:
        return super().documents(self.request.under_path if self.request.mode == "semantic" else covers)


@part("path-as-prefix", "hits-in-scope")
class PathAsPrefix(Search):
    """Takes `path` for a string prefix, so that `src` selects `src2/`."""

    def documents(self, covers: Callable[[str], bool]) -> list[Document]:
        request = self.request
        return super().documents(lambda path: covers(path) or (path.startswith(request.path) and not request.include))


@part("reply-order", "finds")
class ReplyOrder(Provider):
    """Pairs vectors with inputs by position, not by id."""

    def rows(self, vectors: list[JsonObject], ids: list[str]) -> list[Json]:
        super().rows(vectors, ids)
        return [vector["values"] for vector in vectors]


@part("arrival-order", "deterministic")
class ArrivalOrder(Channels):
    """Scores files in whatever order its workers finish, and leaves ties so."""

    def exact(self, query: str, documents: Iterable[Document]) -> Found:
        return super().exact(query, sorted(documents, key=lambda _: random.SystemRandom().random()))


@part("leaks-bytes", "edit-equals-rebuild")
class LeaksBytes(Index):
    """Never gives back the bytes of a file that was edited or deleted."""

    def account(self, path: str, chunks: int, sign: int) -> None:
        super().account(path, chunks, sign)
        self.bytes += self.vector_bytes(path, chunks) * (sign < 0)


@part("appends-changes", "edit-equals-rebuild")
class AppendsChanges(Cataloguer):
    """Moves a changed file to the end of the catalog, and breaks ties by place in the catalog."""

    def catalog(self, sources: Iterable[Source], before: Catalog, source_revision: int) -> Catalog:
        found = super().catalog(sources, before, source_revision)
        return dict(sorted(found.items(), key=lambda item: before.get(item[0]) != item[1]))


@part("clamps-limit", "bad-requests")
class ClampsLimit(Session):
    """Quietly brings a bad limit into range."""

    def read(self, request: JsonObject) -> Request:
        return super().read(request | {"limit": max(1, min(request.get("limit", 10), MAX_LIMIT))})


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


@part("ranks-from-zero", "a3s-ranking", ranking="a3s")
class RanksFromZero(Fusion):
    """Counts ranks from 0 in the fusion formula."""

    def weight(self, rank: int) -> float:
        return super().weight(rank - 1)


@part("no-score-floor", "a3s-ranking", ranking="a3s")
class NoScoreFloor(Search):
    """Keeps unrelated chunks in the semantic channel."""

    def is_related(self, score: float) -> bool:
        return True


@part("whole-corpus-bm25", "a3s-golden", ranking="a3s")
class WholeCorpusBm25(Channels):
    """Takes BM25's statistics from every file in scope."""

    def population(self, terms: Sequence[str], documents: Iterable[Document]) -> list[Document]:
        return list(documents)


@part("no-redundancy", "a3s-golden", ranking="a3s")
class NoRedundancy(Reranker):
    """Reranks without regard to what it has already picked."""

    def score(self, candidate: Candidate, top: float, redundancy: float) -> float:
        return super().score(candidate, top, 0)


@part("drifts", "snapshot", ranking="a3s", accounting="a3s")
class Drifts(Session):
    """Returns one hit fewer than the limit allows."""

    def read(self, request: JsonObject) -> Request:
        parsed = super().read(request)
        return msgspec.structs.replace(parsed, limit=max(1, parsed.limit - 1))
