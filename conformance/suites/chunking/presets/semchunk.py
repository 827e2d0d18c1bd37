"""semchunk, counting characters or tokens."""

from collections.abc import Callable, Mapping
from typing import Any

from conformance.subjects.presets import from_factory
from conformance.subjects.subject import Subject
from conformance.suites.chunking.presets import refuse_tokenizer, with_tokenizer

PACKAGES = ("semchunk",)
VARIANTS = ("characters", "hf")
VARIANT_PACKAGES = {"hf": ("tokenizers",)}


def make_split(count: Callable[[str], int] = len) -> Callable[[str, int, int], object]:
    import semchunk

    def split(text: str, size: int, overlap: int) -> object:
        # Memoizing would only keep every text in memory.
        chunks, offsets = semchunk.chunk(text, size, count, memoize=False, offsets=True, overlap=overlap)
        return [
            {"text": chunk, "start": start, "end": end} for chunk, (start, end) in zip(chunks, offsets, strict=False)
        ]

    return split


def make_token_split(tokenizer: Any) -> Callable[[str, int, int], object]:
    return make_split(lambda text: len(tokenizer.encode(text, add_special_tokens=False)))


def build(variant: str, *, overrides: Mapping[str, object] = {}) -> Subject:
    if variant == "hf":
        return with_tokenizer(overrides, make_token_split, build=from_factory)
    refuse_tokenizer(overrides, "semchunk:hf")
    # It documents the defaults: the size is a maximum, and the whitespace that it splits at is removed.
    return from_factory("chunking", {}, make_split)
