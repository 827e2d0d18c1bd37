"""semantic-text-splitter's plain text splitter, counting characters or tokens."""

from collections.abc import Callable, Mapping
from typing import Any

from conformance.subjects.presets import from_factory
from conformance.subjects.subject import Subject
from conformance.subjects.tokens import refuse_tokenizer, with_tokenizer

PACKAGES = ("semantic-text-splitter",)
VARIANTS = ("text", "hf")
VARIANT_PACKAGES = {"hf": ("tokenizers",)}


def make_split() -> Callable[[str, int, int], object]:
    from semantic_text_splitter import TextSplitter

    def split(text: str, size: int, overlap: int) -> object:
        return [{"text": chunk, "start": start} for start, chunk in TextSplitter(size, overlap).chunk_indices(text)]

    return split


def make_token_split(tokenizer: Any) -> Callable[[str, int, int], object]:
    from semantic_text_splitter import TextSplitter

    # `from_huggingface_tokenizer` would parse the whole vocabulary again for each size.
    def count(text: str) -> int:
        return len(tokenizer.encode(text, add_special_tokens=False))

    def split(text: str, size: int, overlap: int) -> object:
        chunks = TextSplitter.from_callback(count, size, overlap).chunk_indices(text)
        return [{"text": chunk, "start": start} for start, chunk in chunks]

    return split


def build(variant: str, *, overrides: Mapping[str, object] = {}) -> Subject:
    if variant == "hf":
        return with_tokenizer(overrides, {}, make_token_split)
    refuse_tokenizer(overrides, "semantic-text-splitter:hf")
    # It documents the defaults: the size and the overlap are maxima, and chunks are trimmed.
    return from_factory("chunking", {}, make_split)
