"""An engine's replies. Fields without a default are all that any engine must give; the rest are A3S's."""

import time
from typing import Literal

from conformance.contracts.values import Foreign, JsonObject
from conformance.engine.calling import ask, expect, pause

# `degraded` may be shown while the build goes on. Counts that never add up are for the checks to report.
_PATIENCE_SECONDS = 0.5


class Status(Foreign):
    phase: Literal["building", "ready", "degraded", "closed"]
    eligible_files: int
    indexed_files: int
    failed_files: int
    indexed_chunks: int
    vector_records: int
    queue_depth: int = 0
    vector_bytes: int | None = None
    coverage_bps: int | None = None
    source_revision: int | None = None
    catalog_revision: int | None = None
    vector_revision: int | None = None
    batching: JsonObject | None = None

    @property
    def released(self) -> bool:
        return self.phase == "closed" and not (self.vector_records or self.vector_bytes)


class Chunk(Foreign):
    path: str
    text: str
    start_byte: int
    end_byte: int
    start_line: int | None = None
    end_line: int | None = None
    id: str | None = None


class ChannelRank(Foreign):
    channel: str
    rank: int


class Hit(Foreign):
    chunk: Chunk
    score: float | None = None
    fused_score: float | None = None
    rerank_score: float | None = None
    redundancy_score: float | None = None
    exact_identifier: bool = False
    channels: tuple[ChannelRank, ...] = ()

    @property
    def place(self) -> str:
        return f"{self.chunk.path}:{self.chunk.start_byte}-{self.chunk.end_byte}"


class Result(Foreign):
    hits: tuple[Hit, ...]


def status(session: object) -> Status:
    return expect(ask(session, "status"), Status, "status")


def settled(session: object) -> Status:
    """Wait until the index has caught up."""
    interval, idle_since = 0.0005, time.monotonic()
    while True:
        now = status(session)
        if now.phase == "building" or (now.phase == "degraded" and now.queue_depth):
            idle_since = time.monotonic()
        elif (
            now.phase != "degraded"
            or now.indexed_files + now.failed_files >= now.eligible_files
            or time.monotonic() - idle_since > _PATIENCE_SECONDS
        ):
            return now
        pause(interval)
        interval = min(0.01, interval * 1.5)
