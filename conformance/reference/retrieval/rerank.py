"""The second stage, which picks from the fused candidates: in their order, or by maximal marginal relevance."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, islice

from conformance.reference.retrieval.fingerprints import fingerprints, jaccard, overlap, sample
from conformance.reference.retrieval.fusion import Candidate
from conformance.reference.retrieval.options import Options

NEAR_DUPLICATE = 0.85


@dataclass
class RerankRecord:
    requested_mode: str
    applied_mode: str = "rrf_only"
    algorithm: str = "rrf_k60"
    input_candidates: int = 0
    evaluated_candidates: int = 0
    selected_candidates: int = 0
    near_duplicate_candidates: int = 0
    selected_near_duplicates: int = 0
    feature_bytes: int = 0
    accounted_scratch_bytes: int = 0
    candidate_truncated: bool = False
    fallback: str | None = None


class Reranker:
    """Serves one search, and keeps its record."""

    def __init__(self, options: Options) -> None:
        self.options, self.per_file = options.rerank, options.limits.max_hits_per_file
        self.record = RerankRecord(self.options.requested_mode)

    def select(self, fused: Sequence[Candidate], count: int) -> list[Candidate]:
        record, picks = self.record, self.in_fused_order(fused)
        if self.options.requested_mode == "deterministic":
            pool = self.pool(fused)
            record.candidate_truncated = len(pool) < len(fused)
            record.accounted_scratch_bytes = self.scratch_bytes(len(pool))
            if record.accounted_scratch_bytes > self.options.max_scratch_bytes:
                record.fallback = "scratch_budget_exceeded"
            else:
                record.applied_mode, record.algorithm = "deterministic", "rrf_k60+deterministic_mmr_v1"
                record.evaluated_candidates = len(pool)
                picks = self.by_marginal_relevance(pool)
        selected = list(islice(picks, count))
        record.input_candidates, record.selected_candidates = len(fused), len(selected)
        record.selected_near_duplicates = sum(pick.redundancy_score >= NEAR_DUPLICATE for pick in selected)
        return selected

    def in_fused_order(self, fused: Sequence[Candidate]) -> Iterator[Candidate]:
        for candidate, place in zip(fused, _places_in_file(fused), strict=True):
            if place < self.per_file:
                yield replace(candidate, rerank_score=candidate.fused_score)

    def pool(self, fused: Sequence[Candidate]) -> list[Candidate]:
        """If not all fit: each file's best, then each file's second, then the rest."""
        places = _places_in_file(fused)
        kept = sorted(range(len(fused)), key=lambda index: min(places[index], 2))[: self.options.max_candidates]
        return [fused[index] for index in sorted(kept)]

    def scratch_bytes(self, candidates: int) -> int:
        each = 401 + 8 * self.options.max_fingerprints_per_candidate
        return candidates * each + self.options.max_feature_bytes_per_candidate

    def by_marginal_relevance(self, pool: Sequence[Candidate]) -> Iterator[Candidate]:
        similar, redundancy = self.similarities(pool), [0.0] * len(pool)
        picked: Counter[str] = Counter()
        for exact in (True, False):
            group = [index for index, candidate in enumerate(pool) if candidate.exact_identifier == exact]
            top = max((pool[index].fused_score for index in group), default=1.0)
            while group := [index for index in group if picked[pool[index].chunk.path] < self.per_file]:
                scores = [self.score(pool[index], top, redundancy[index]) for index in group]
                best = group.pop(scores.index(max(scores)))
                picked[pool[best].chunk.path] += 1
                yield replace(pool[best], rerank_score=max(scores), redundancy_score=redundancy[best])
                redundancy = list(map(max, redundancy, similar[best]))

    def score(self, candidate: Candidate, top: float, redundancy: float) -> float:
        penalty = 0.5 * redundancy if redundancy >= NEAR_DUPLICATE else 0
        return 0.7 * (candidate.fused_score / top) + 0.1 * (len(candidate.ranks) / 4) + 0.2 * (1 - redundancy) - penalty

    def similarities(self, pool: Sequence[Candidate]) -> list[list[float]]:
        samples = [sample(candidate.chunk.text, self.options.max_feature_bytes_per_candidate) for candidate in pool]
        prints = [fingerprints(parts, self.options.max_fingerprints_per_candidate) for parts in samples]
        table = [[0.0] * len(pool) for _ in pool]
        for a, b in combinations(range(len(pool)), 2):
            table[a][b] = table[b][a] = max(overlap(pool[a].chunk, pool[b].chunk), jaccard(prints[a], prints[b]))
        self.record.feature_bytes = sum(len(part) for parts in samples for part in parts)
        self.record.near_duplicate_candidates = sum(
            max(row[:index], default=0) >= NEAR_DUPLICATE for index, row in enumerate(table)
        )
        return table


def _places_in_file(fused: Sequence[Candidate]) -> list[int]:
    """For each candidate, how many of its file's come before it."""
    seen: Counter[str] = Counter()
    places = []
    for candidate in fused:
        places.append(seen[candidate.chunk.path])
        seen[candidate.chunk.path] += 1
    return places
