"""Chonkie's chunkers, with its built-in tokenizers or a Hugging Face one."""

from collections.abc import Callable, Mapping
from typing import Any

from conformance.subjects.presets import from_factory
from conformance.subjects.subject import Subject
from conformance.subjects.tokens import refuse_tokenizer, with_tokenizer

PACKAGES = ("chonkie",)
# Only the token chunker takes an overlap.
VARIANTS: dict[str, dict[str, object]] = {
    "recursive": {"overlap": "none"},
    # Windows of a fixed number of tokens, of which neighbours share `chunk_overlap`.
    "token": {"overlap": "exact", "windows": "full"},
    # Its size is in bytes, though its offsets are in characters.
    "fast": {"overlap": "none", "size_unit": "byte"},
    # The word tokenizer splits at spaces only.
    "words": {"overlap": "none", "size_unit": "spaced"},
    "recursive-hf": {"overlap": "none"},
    "token-hf": {},
}
VARIANT_PACKAGES = {"recursive-hf": ("tokenizers",), "token-hf": ("tokenizers",)}


def make_split(kind: str, options: dict[str, Any]) -> Callable[[str, int, int], object]:
    import chonkie

    def split(text: str, size: int, overlap: int) -> object:
        shared = {"chunk_overlap": overlap} if kind == "TokenChunker" else {}
        chunks = getattr(chonkie, kind)(chunk_size=size, **shared, **options).chunk(text)
        return [{"text": chunk.text, "start": chunk.start_index, "end": chunk.end_index} for chunk in chunks]

    return split


def make_token_split(file: str, kind: str) -> Callable[[str, int, int], object]:
    import tokie  # what Chonkie loads a tokenizer's name with

    return make_split(kind, {"tokenizer": tokie.Tokenizer.from_json(file)})


def build(variant: str, *, overrides: Mapping[str, object] = {}) -> Subject:
    kind = {"token": "TokenChunker", "fast": "FastChunker"}.get(variant.removesuffix("-hf"), "RecursiveChunker")
    if variant.endswith("-hf"):
        return with_tokenizer(overrides, VARIANTS[variant], make_token_split, kind, as_file=True)
    refuse_tokenizer(overrides, "chonkie:recursive-hf or chonkie:token-hf")
    options = {} if variant == "fast" else {"tokenizer": "word" if variant == "words" else "character"}
    return from_factory("chunking", VARIANTS[variant], make_split, kind, options)
