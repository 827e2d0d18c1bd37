"""A chunking case, and what running it can give."""

from dataclasses import dataclass, field

from msgspec.structs import replace

from conformance.contracts.chunking import A3S_MAX_BYTES, Chunk, ChunkerCaps
from conformance.contracts.values import JsonObject, Value


class Call(Value):
    text: str
    size: int
    overlap: int

    def bad_options(self, caps: ChunkerCaps) -> str | None:
        """What is wrong with the options, if anything."""
        if self.size < (caps.min_size if caps.a3s else 1):
            return "size-too-small"
        if caps.ranges in ("a3s-fixed", "a3s-recursive") and self.size > A3S_MAX_BYTES:
            return "size-too-large"
        if caps.overlap == "none":
            return None
        if self.overlap < 0:
            return "negative-overlap"
        return "overlap-not-below-size" if self.overlap >= self.size else None


class Split(Call):
    # Another call, made before and again after this one, to show state that is carried over.
    other: Call | None = None
    options: JsonObject = {}
    # Other documents, for a library's calls that take several. The text goes after the first.
    beside: tuple[str, ...] = ()

    def within(self, caps: ChunkerCaps) -> "Split":
        """A chunker that has no overlap is never asked for one."""
        if caps.overlap != "none":
            return self
        return replace(self, overlap=0, other=self.other and replace(self.other, overlap=0))


@dataclass(frozen=True)
class Outcome:
    chunks: tuple[Chunk, ...] = ()
    # The class of the error. Its words may differ from call to call.
    refusal: str | None = None
    reason: str | None = field(default=None, compare=False)
    # The contract itself allows this refusal.
    excused: bool = False
