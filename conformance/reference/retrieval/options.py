"""A session's options. The defaults are A3S Code's."""

import unicodedata
from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import Meta

from conformance.contracts import retrieval as contract
from conformance.contracts.chunking import A3S_MAX_BYTES, A3S_SEPARATORS
from conformance.contracts.values import Foreign, Json
from conformance.reference.chunking import ByteChunker, FixedChunker, LineChunker, Range, RecursiveChunker

MIB = 1 << 20
Positive = Annotated[int, Meta(ge=1)]
Count = Annotated[int, Meta(ge=0)]
Parsed = TypeVar("Parsed")


class Descriptor(Foreign):
    provider: str
    model: str
    dimension: Annotated[int, Meta(ge=1, le=65_536)]
    revision: str | None = None
    normalization: Literal["none", "unit"] = "none"

    def __post_init__(self) -> None:
        for key, name in (("provider", self.provider), ("model", self.model), ("revision", self.revision)):
            if name is None:
                continue
            if not name.strip() or len(name.encode()) > 256 or "Cc" in map(unicodedata.category, name):
                raise ValueError(f"{key} must be 1 to 256 bytes, not blank, and without control characters")


class Chunking(Foreign):
    strategy: Literal["lines", "fixed", "recursive"] = "lines"
    target_bytes: int | None = None
    overlap_bytes: int = 0
    separators: tuple[str, ...] | None = None


class Rerank(Foreign):
    requested_mode: Literal["rrf_only", "deterministic"] = "rrf_only"
    max_candidates: Annotated[int, Meta(ge=1, le=100)] = 100
    max_feature_bytes_per_candidate: Annotated[int, Meta(ge=4, le=4096)] = 4096
    max_fingerprints_per_candidate: Annotated[int, Meta(ge=1, le=128)] = 128
    max_scratch_bytes: Annotated[int, Meta(ge=1, le=4 * MIB)] = 4 * MIB


class Limits(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    max_file_bytes: Positive = contract.MAX_FILE_BYTES
    max_lines: Positive = 80
    max_chunk_bytes: Annotated[int, Meta(ge=4)] = A3S_MAX_BYTES
    # 0 lifts the limit.
    max_chunks_per_file: Count = 128
    max_catalog_files: Positive = 50_000
    max_catalog_chunks: Positive = 100_000
    max_catalog_text_bytes: Positive = 64 * MIB
    max_vector_records: Positive = 100_000
    max_vector_bytes: Positive = 128 * MIB
    max_batch_inputs: Positive = contract.MAX_BATCH_INPUTS
    max_batch_text_bytes: Positive = contract.MAX_BATCH_TEXT_BYTES
    max_batch_vector_bytes: Positive = 32 * MIB
    max_retries: Count = 2
    retry_delay_ms: Count = 100
    max_retry_delay_ms: Count = 2000
    call_timeout_ms: Positive = 30_000
    shutdown_timeout_ms: Positive = 5000
    max_results: Positive = contract.MAX_LIMIT
    max_query_bytes: Positive = 2048
    max_semantic_query_bytes: Positive = 16_384
    max_channel_candidates: Positive = 25
    max_hits_per_file: Positive = 2
    max_lexical_files: Positive = 256
    max_lexical_terms: Positive = 32


class Options(Foreign):
    embedding: Descriptor
    chunking: Chunking = Chunking()
    rerank: Rerank = Rerank()
    limits: Limits = Limits()

    def __post_init__(self) -> None:
        target = self.chunking.target_bytes or 0
        if self.chunking.strategy != "lines" and not 4 <= target <= self.limits.max_chunk_bytes:
            raise ValueError(f"chunking.target_bytes must be from 4 to {self.limits.max_chunk_bytes}")
        if 4 * self.embedding.dimension > self.limits.max_batch_vector_bytes:
            raise ValueError("limits.max_batch_vector_bytes must hold one vector, at 4 bytes a dimension")
        self.ranges(b"")  # the chunker judges the rest

    def ranges(self, data: bytes) -> list[Range]:
        chunking, limits = self.chunking, self.limits
        if chunking.strategy == "lines":
            lines = LineChunker(limits.max_chunks_per_file, max_lines=limits.max_lines)
            return lines.ranges(data, limits.max_chunk_bytes)
        windows: ByteChunker = FixedChunker(limits.max_chunks_per_file)
        if chunking.strategy == "recursive":
            separators = A3S_SEPARATORS if chunking.separators is None else chunking.separators
            windows = RecursiveChunker(limits.max_chunks_per_file, separators=separators)
        return windows.ranges(data, chunking.target_bytes or 0, chunking.overlap_bytes)


def parse(data: Json, kind: type[Parsed], what: str) -> Parsed:
    """A null value counts as absent."""
    if isinstance(data, dict):
        data = {key: value for key, value in data.items() if value is not None}
    try:
        return msgspec.convert(data, kind)
    except msgspec.ValidationError as error:
        raise ValueError(f"bad {what}: {error}") from None
