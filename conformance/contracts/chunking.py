"""The chunking contract: `split(text, size, overlap)`."""

from collections.abc import Iterable
from typing import Annotated, Literal, Protocol

from msgspec import Meta

from conformance.contracts.values import Capabilities, Value
from conformance.contracts.wire import Wire, optional

Unit = Literal["codepoint", "byte", "utf16", "word"]
# `spaced` is for libraries whose words end at a space only. Each space ends one, so it may be otherwise empty.
SizeUnit = Literal["codepoint", "byte", "utf16", "word", "spaced", "token"]

A3S_SEPARATORS = ("\n\n", "\n", ". ", "。", " ")
A3S_MAX_BYTES = 65_536


class Chunk(Value):
    """One piece of a text. The offsets are in the subject's `offset_unit`, and the range is half-open."""

    text: str | None = None
    start: int | None = None
    end: int | None = None


class Chunker(Protocol):
    @Wire(kind=list[str | tuple[int, int] | Chunk], caller="conformance.suites.chunking.reading:split_chunks")
    def split(self, text: str, size: int, overlap: int) -> Iterable[object]:
        """Each item is a string, a `(start, end)` pair, or a mapping or object with `text` and perhaps `start`."""

    @optional
    @Wire("count_tokens")
    def count_tokens(self, text: str) -> int:
        """For sizes in tokens: how many this text has, as the embedding model would meet it."""

    @optional
    @Wire(caller="conformance.suites.chunking.cleaning:cleaned")
    def clean(self, text: str) -> str:
        """What is done to a text before it is cut, by `split` itself or by its caller. Chunks are pieces of this."""


class ChunkerCaps(Capabilities):
    size_unit: SizeUnit = "codepoint"
    overlap_unit: SizeUnit = "codepoint"
    offset_unit: Unit = "codepoint"
    size: Literal["hard", "soft"] = "hard"
    overlap: Literal["usual", "at_most", "some", "exact", "none"] = "usual"
    whitespace: Literal["trimmed", "preserved"] = "trimmed"
    windows: Literal["any", "full"] = "any"
    ranges: Literal["any", "a3s-lines", "a3s-fixed", "a3s-recursive"] = "any"
    separators: tuple[Annotated[str, Meta(min_length=1)], ...] = ()
    max_lines: Annotated[int, Meta(ge=1)] = 80
    max_chunks: Annotated[int, Meta(ge=0)] = 128
    min_size: Annotated[int, Meta(ge=1)] = 4
    # A Hugging Face name or a tokenizer.json. For a subject that has `count_tokens`, it is only a label.
    tokenizer: Annotated[str, Meta(min_length=1)] | None = None
    # Whether that tokenizer's count includes the tokens that it adds, such as [CLS].
    special_tokens: bool = True
    packing: Literal["usual", "any", "greedy"] = "usual"
    # What it keeps whole, whatever the size and the overlap.
    pieces: Literal["any", "word", "sentence", "line", "paragraph"] = "any"
    # Which sound options it takes.
    options: Literal["all", "some"] = "all"
    # `lossy`: its `clean` may drop most of a plain text. `none`: what has that name is no cleaning step.
    cleaning: Literal["usual", "lossy", "none"] = "usual"

    def __post_init__(self) -> None:
        if self.overlap == "exact" and self.overlap_unit == "token":
            raise ValueError("overlap=exact cannot be checked in tokens, whose counts do not add up; use overlap=some")
        if self.windows == "full" and self.tokens:
            raise ValueError("windows=full cannot be checked in tokens, whose counts do not add up; use packing=greedy")

    @property
    def tokens(self) -> bool:
        return "token" in (self.size_unit, self.overlap_unit)

    @property
    def a3s(self) -> bool:
        return self.ranges != "any"

    @staticmethod
    def implied(declared: dict[str, object]) -> dict[str, object]:
        ranges = declared.get("ranges", "any")
        follows: dict[str, object] = {"size_unit": "token"} if declared.get("tokenizer") else {}
        if ranges != "any":
            follows = {"size_unit": "byte", "offset_unit": "byte", "whitespace": "preserved"}
        if ranges == "a3s-lines":
            follows["overlap"] = "none"
        if ranges == "a3s-fixed":
            follows |= {"overlap": "exact", "windows": "full"}
        if declared.get("pieces", "any") != "any":
            follows |= {"size": "soft", "overlap": "at_most"}
        follows |= declared
        follows.setdefault("overlap_unit", follows.get("size_unit", "codepoint"))
        return follows
