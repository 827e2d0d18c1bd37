"""semantic-text-splitter's plain text splitter, counting characters or tokens."""

from collections.abc import Callable, Mapping
from typing import Any

from conformance.engine.options import Space
from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject
from conformance.suites.chunking.presets import refuse_tokenizer, with_tokenizer

PACKAGES = ("semantic-text-splitter",)
OLDEST = {"semantic-text-splitter": "0.33.1"}
VARIANTS = ("text", "hf")
VARIANT_PACKAGES = {"hf": ("tokenizers",)}
_OPTIONS: Space = {"trim": [True, False]}


def splitters() -> Callable[..., object]:
    from semantic_text_splitter import TextSplitter

    return lambda size, overlap, **more: TextSplitter(size, overlap, **more)


def token_splitters(tokenizer: Any) -> Callable[..., object]:
    from semantic_text_splitter import TextSplitter

    # `from_huggingface_tokenizer` would parse the whole vocabulary again for each size.
    def count(text: str) -> int:
        return len(tokenizer.encode(text, add_special_tokens=False))

    return lambda size, overlap, **more: TextSplitter.from_callback(count, size, overlap, **more)


def build(variant: str, *, overrides: Mapping[str, object] = {}) -> Subject:
    if variant == "hf":
        return with_tokenizer(overrides, token_splitters, options=_OPTIONS)
    refuse_tokenizer(overrides, "semantic-text-splitter:hf")
    return from_library("chunking", {}, splitters, options=_OPTIONS)
