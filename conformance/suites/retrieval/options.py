"""The values that fixtures and cases share."""

from typing import Literal

from msgspec.structs import replace

from conformance.contracts.chunking import A3S_MAX_BYTES, ChunkerCaps
from conformance.contracts.values import Foreign
from conformance.suites.chunking.case import Call

RerankMode = Literal["rrf_only", "deterministic"]
_CAPS = {
    "lines": ChunkerCaps(ranges="a3s-lines", overlap="none"),
    "fixed": ChunkerCaps(ranges="a3s-fixed"),
    "recursive": ChunkerCaps(ranges="a3s-recursive"),
}


class Chunking(Foreign):
    strategy: Literal["lines", "fixed", "recursive"]
    target_bytes: int | None = None
    overlap_bytes: int = 0
    separators: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        if self.strategy != "lines" and not 0 <= self.overlap_bytes < (self.target_bytes or 0) >= 4:
            raise ValueError("a window needs target_bytes of at least 4, and overlap_bytes below that")
        if (self.target_bytes or 0) > A3S_MAX_BYTES:
            raise ValueError(f"target_bytes may be at most {A3S_MAX_BYTES}")
        if self.separators is not None and not (
            1 <= len(set(self.separators)) == len(self.separators) <= 16
            and all(1 <= len(separator.encode()) <= 64 and "\0" not in separator for separator in self.separators)
        ):
            raise ValueError("separators must be 1 to 16 distinct strings of 1 to 64 bytes, without NUL")

    def call(self, text: str) -> tuple[Call, ChunkerCaps]:
        """The same settings, as the chunking suite's model takes them."""
        size = A3S_MAX_BYTES if self.strategy == "lines" else self.target_bytes or 0
        return Call(text, size, self.overlap_bytes), replace(_CAPS[self.strategy], separators=self.separators or ())


class GoldenHit(Foreign):
    path: str
    start_byte: int
    # To six decimals.
    fused_score: float
    rerank_score: float
