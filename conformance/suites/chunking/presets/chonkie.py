"""Chonkie's chunkers, with its built-in tokenizers or a Hugging Face one."""

from collections.abc import Callable, Mapping
from typing import Any

from conformance.engine.options import Space
from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject
from conformance.suites.chunking.presets import refuse_tokenizer, with_tokenizer

PACKAGES = ("chonkie",)
OLDEST = {"chonkie": "1.7.0"}
VARIANTS = ("recursive", "token", "fast", "words", "recursive-hf", "token-hf")
VARIANT_PACKAGES = {"recursive-hf": ("tokenizers",), "token-hf": ("tokenizers",)}
_OPTIONS: dict[str, Space] = {
    "recursive": {"min_characters_per_chunk": [24, 1, 200]},
    "fast": {
        "delimiters": ["\n.?", " "],
        "pattern": [None, ". "],
        "prefix": [False, True],
        "consecutive": [False, True],
    },
}


def chunkers(kind: str, options: dict[str, Any]) -> Callable[..., object]:
    import chonkie

    def make(size: int, overlap: int, **more: object) -> object:
        shared = {"chunk_overlap": overlap} if kind == "TokenChunker" else {}
        return getattr(chonkie, kind)(chunk_size=size, **shared, **options, **more)

    return make


def token_chunkers(file: str, kind: str) -> Callable[..., object]:
    import tokie  # what Chonkie loads a tokenizer's name with

    return chunkers(kind, {"tokenizer": tokie.Tokenizer.from_json(file)})


def build(variant: str, *, overrides: Mapping[str, object] = {}) -> Subject:
    kind = {"token": "TokenChunker", "fast": "FastChunker"}.get(variant.removesuffix("-hf"), "RecursiveChunker")
    if variant.endswith("-hf"):
        return with_tokenizer(overrides, token_chunkers, kind, as_file=True, options=_OPTIONS.get(variant[:-3]))
    refuse_tokenizer(overrides, "chonkie:recursive-hf or chonkie:token-hf")
    if variant == "words":  # that tokenizer splits at spaces only
        return from_library(
            "chunking", {"size_unit": "spaced"}, chunkers, kind, {"tokenizer": "word"}, options=_OPTIONS["recursive"]
        )
    fixed = {} if variant == "fast" else {"tokenizer": "character"}
    return from_library("chunking", {}, chunkers, kind, fixed, options=_OPTIONS.get(variant))
