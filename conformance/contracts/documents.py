"""The documents contract: `split_document(text, format, size)`, for splitters that read structure."""

from collections.abc import Iterable
from typing import Annotated, Literal, Protocol

from msgspec import Meta

from conformance.contracts.values import Capabilities, Value
from conformance.contracts.wire import Wire, optional

Format = Literal["markdown", "html", "json", "python"]
Rewrite = Literal["case", "unicode", "punctuation", "numbers", "words", "repeats"]


class Passage(Value):
    """One chunk of a document. Its text need not be verbatim."""

    text: str
    # The titles above it, outermost first.
    headings: tuple[str, ...] = ()


class DocumentSplitter(Protocol):
    @Wire(kind=list[str | Passage], caller="conformance.suites.documents.running:passages")
    def split_document(self, text: str, format: Format, size: int) -> Iterable[object]:
        """Each item is a string, or a mapping or object with `text` and perhaps `headings`."""

    @optional
    @Wire("count_tokens")
    def count_tokens(self, text: str) -> int:
        """The size of a text, where `size_unit` is `token`."""


class DocumentCaps(Capabilities):
    formats: Annotated[tuple[Format, ...], Meta(min_length=1)] = ("markdown",)
    document_size: Literal["soft", "hard", "paragraphs", "none"] = "soft"
    size_unit: Literal["codepoint", "byte", "utf16", "word", "spaced", "token"] = "codepoint"
    tokenizer: Annotated[str, Meta(min_length=1)] | None = None
    special_tokens: bool = True
    heading_syntax: Literal["atx", "any"] = "atx"
    heading_levels: Annotated[int, Meta(ge=1, le=6)] = 6
    # `indexed`: a list may come back as an object with the keys "0", "1" and so on.
    json_lists: Literal["kept", "indexed"] = "kept"
    # `object`: it takes no document that is a list.
    json_root: Literal["any", "object"] = "any"
    # What it may change or drop.
    rewrites: tuple[Rewrite, ...] = ()
    # `any`: it repeats more than an overlap, as when a section is given both whole and in parts.
    repetition: Literal["overlap", "any"] = "overlap"

    @staticmethod
    def implied(declared: dict[str, object]) -> dict[str, object]:
        for key in ("formats", "rewrites"):
            if isinstance(names := declared.get(key), str):
                declared = declared | {key: [name.strip() for name in names.split(",")]}
        return {"size_unit": "token", **declared} if declared.get("tokenizer") else declared
