"""An engine's replies. Fields without a default are all that any engine must give; the rest are A3S's."""

import re
import time
from typing import Literal

from msgspec.structs import replace

from conformance.contracts.values import Foreign, JsonObject
from conformance.engine.calling import ask, expect, pause
from conformance.suites.retrieval.workspace import File, View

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


def without_users_words(hit: Hit, view: View, files: list[File]) -> Hit:
    """A faulty engine may answer from the user's own files or index. Only words that the case wrote are kept."""
    chunk = hit.chunk
    if (file := view.get(chunk.path)) and chunk.text in file.text:
        return hit
    known = "\0".join(f"{file.path}\0{file.text}" for file in files)
    path, text = (
        re.sub(r"\w+", lambda word: word[0] if word[0] in known else "…", each) for each in (chunk.path, chunk.text)
    )
    return hit if (path, text) == (chunk.path, chunk.text) else Hit(replace(chunk, path=path, text=text, id=None))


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
