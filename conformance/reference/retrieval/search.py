"""One search, over the index as it stood when the search began."""

from collections.abc import Callable, Iterable
from dataclasses import asdict
from itertools import islice
from pathlib import Path

from conformance.contracts.retrieval import QUERY_ID
from conformance.contracts.values import JsonObject
from conformance.reference.retrieval.catalog import Chunk, Document, digest_of
from conformance.reference.retrieval.channels import Channels, Found
from conformance.reference.retrieval.fusion import Fusion
from conformance.reference.retrieval.index import Index
from conformance.reference.retrieval.provider import EmbeddingFailed, Provider
from conformance.reference.retrieval.request import Request
from conformance.reference.retrieval.rerank import Reranker


class Search:
    channels_type = Channels
    fusion_type = Fusion
    reranker_type = Reranker

    def __init__(self, request: Request, root: Path, index: Index, provider: Provider, status: JsonObject) -> None:
        self.request, self.root, self.provider, self.status = request, root, provider, status
        self.options, self.catalog, self.vectors = index.options, index.catalog, dict(index.vectors)
        self.channels = self.channels_type(self.options.limits)
        self.digests: dict[str, str | None] = {}
        self.dropped_stale = False

    def run(self) -> JsonObject:
        if self.request.mode == "hybrid":
            return self.hybrid()
        found = self.semantic() if self.request.mode == "semantic" else self.lexical()
        hits = self.first((chunk, {"score": score}) for score, chunk in found.hits if self.is_current(chunk))
        reply = {
            "hits": hits,
            "status": self.status,
            "truncated": found.truncated or len(found.hits) > self.request.limit,
            "fallback": self.fallback(found),
        }
        return reply | ({"searched_records": len(found.hits)} if self.request.mode == "semantic" else {})

    def hybrid(self) -> JsonObject:
        channels, reranker = self.candidates(), self.reranker_type(self.options)
        # More than the limit, so that there are some to spare if files have changed.
        picks = reranker.select(self.fusion_type().fuse(channels), 4 * self.request.limit)
        verified = [pick for pick in picks if self.is_current(pick.chunk)]
        cut = reranker.record.candidate_truncated or any(found.truncated for found in channels.values())
        return {
            "hits": self.first((pick.chunk, pick.scores()) for pick in verified),
            "semantic_status": self.status,
            "catalog_revision": self.status["catalog_revision"],
            "source_revision": self.status["source_revision"],
            "channels": [
                {"channel": name, "candidate_count": len(f.hits), "truncated": f.truncated, "fallback": f.fallback}
                for name, f in channels.items()
            ],
            "rerank": asdict(reranker.record),
            "truncated": cut or len(verified) > self.request.limit,
            "fallback": self.fallback(channels["semantic"]),
        }

    def candidates(self) -> dict[str, Found]:
        most = self.options.limits.max_channel_candidates
        exact, lexical, semantic = self.exact(), self.lexical(), self.semantic()
        related = [(score, chunk) for score, chunk in semantic.hits[:most] if self.is_related(score)]
        return {
            "exact": Found(exact.hits[:most], len(exact.hits) > most),
            "lexical": Found(lexical.hits[:most], lexical.truncated or len(lexical.hits) >= most, lexical.fallback),
            # It would take a language server.
            "structural": Found(fallback="unavailable"),
            "semantic": Found(related, len(semantic.hits) > most, semantic.fallback),
        }

    def is_related(self, score: float) -> bool:
        return score > 0

    def exact(self) -> Found:
        return self.channels.exact(self.request.query, self.documents(self.request.covers))

    def lexical(self) -> Found:
        if not self.status["source_revision"]:
            return Found(fallback="building")
        return self.channels.lexical(self.request.query, self.documents(self.request.covers_lexically))

    def semantic(self) -> Found:
        fallback = None if self.status["phase"] == "ready" else self.status["phase"]
        if not self.status["vector_records"]:
            return Found(fallback=fallback)
        try:
            [query] = self.provider.embed({QUERY_ID: self.request.query})
        except EmbeddingFailed:
            return Found(fallback="query_embedding_failed")
        indexed = [file for file in self.documents(self.request.covers) if file.path in self.vectors]
        return Found(self.channels.semantic(query, indexed, self.vectors).hits, fallback=fallback)

    def documents(self, covers: Callable[[str], bool]) -> list[Document]:
        return [document for path, document in self.catalog.items() if document.chunks and covers(path)]

    def is_current(self, chunk: Chunk) -> bool:
        if chunk.path not in self.digests:
            self.digests[chunk.path] = self.reread(self.root / chunk.path)
        current = self.digests[chunk.path] == chunk.file_digest
        self.dropped_stale |= not current
        return current

    def reread(self, file: Path) -> str | None:
        try:
            fits = file.is_file() and file.stat().st_size <= self.options.limits.max_file_bytes
            return digest_of(file.read_bytes()) if fits else None
        except OSError:
            return None

    def first(self, hits: Iterable[tuple[Chunk, JsonObject]]) -> list[JsonObject]:
        kept = islice(hits, self.request.limit)
        return [{"chunk": chunk.to_json() | {"digest_verified": True}, **scores} for chunk, scores in kept]

    def fallback(self, found: Found) -> str | None:
        return "filtered_stale_hits" if self.dropped_stale else found.fallback
