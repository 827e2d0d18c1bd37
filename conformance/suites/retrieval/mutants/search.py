"""Retrieval engines with one fault each, in how they search or rank."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import msgspec

from conformance.contracts.retrieval import MAX_LIMIT
from conformance.contracts.values import JsonObject
from conformance.reference.retrieval import Session
from conformance.reference.retrieval.catalog import Chunk, Document
from conformance.reference.retrieval.channels import Channels, Found
from conformance.reference.retrieval.fusion import Candidate, Fusion
from conformance.reference.retrieval.request import Request
from conformance.reference.retrieval.rerank import Reranker
from conformance.reference.retrieval.search import Search
from conformance.suites.retrieval.mutants.parts import part


@part("empty-scope", "no-crash")
class EmptyScope(Channels):
    """Divides by the number of matching chunks, which may be none."""

    def bm25(self, terms: Sequence[str], chunks: Sequence[Chunk]) -> Iterable[tuple[float, Chunk]]:
        weight = 1 / len(chunks)
        return ((score * weight, chunk) for score, chunk in super().bm25(terms, chunks))


@part("unverified-hits", "hits-current")
class UnverifiedHits(Search):
    """Does not reread a file before it returns a hit."""

    def is_current(self, chunk: Chunk) -> bool:
        return True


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


@part("filters-after-top", "finds")
class FiltersAfterTop(Search):
    """Takes the 100 nearest vectors of the whole index, and only then applies `path` and `include`."""

    def documents(self, covers: Callable[[str], bool]) -> list[Document]:
        return super().documents((lambda path: True) if self.request.mode == "semantic" else covers)

    def semantic(self) -> Found:
        found = super().semantic()
        return replace(found, hits=[hit for hit in found.hits[:100] if self.request.covers(hit[1].path)])


@part("arrival-order", "deterministic")
class ArrivalOrder(Channels):
    """Scores files in whatever order its workers finish, and leaves ties so."""

    def exact(self, query: str, documents: Iterable[Document]) -> Found:
        return super().exact(query, sorted(documents, key=lambda _: random.SystemRandom().random()))


@part("clamps-limit", "bad-requests")
class ClampsLimit(Session):
    """Quietly brings a bad limit into range."""

    def read(self, request: JsonObject) -> Request:
        return super().read(request | {"limit": max(1, min(request.get("limit", 10), MAX_LIMIT))})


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
