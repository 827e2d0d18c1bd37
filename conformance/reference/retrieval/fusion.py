"""Reciprocal rank fusion of the channels."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from conformance.contracts.values import JsonObject
from conformance.reference.retrieval.catalog import Chunk
from conformance.reference.retrieval.channels import IDENTIFIER_TIER, Found


@dataclass(frozen=True)
class Candidate:
    chunk: Chunk
    exact_identifier: bool = False
    ranks: tuple[tuple[str, int], ...] = ()
    fused_score: float = 0.0
    rerank_score: float = 0.0
    redundancy_score: float = 0.0

    def scores(self) -> JsonObject:
        return {
            "fused_score": self.fused_score,
            "rerank_score": self.rerank_score,
            "redundancy_score": self.redundancy_score,
            "exact_identifier": self.exact_identifier,
            "channels": [{"channel": channel, "rank": rank} for channel, rank in self.ranks],
        }


class Fusion:
    def fuse(self, channels: Mapping[str, Found]) -> list[Candidate]:
        fused: dict[str, Candidate] = {}
        for channel, found in channels.items():
            for rank, (score, chunk) in enumerate(found.hits, 1):
                # The exact channel comes first, so it has the first word on each chunk.
                seen = fused.get(chunk.id) or Candidate(chunk, channel == "exact" and score == IDENTIFIER_TIER)
                total = seen.fused_score + self.weight(rank)
                fused[chunk.id] = replace(seen, ranks=(*seen.ranks, (channel, rank)), fused_score=total)
        return sorted(fused.values(), key=self.order)

    def weight(self, rank: int) -> float:
        return 1 / (60 + rank)

    def order(self, candidate: Candidate) -> tuple[bool, float, Chunk]:
        return not candidate.exact_identifier, -candidate.fused_score, candidate.chunk
