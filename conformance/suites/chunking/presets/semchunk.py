"""semchunk, counting characters or tokens."""

from collections.abc import Callable, Mapping
from typing import Any

from conformance.engine.options import Space
from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject
from conformance.suites.chunking.presets import refuse_tokenizer, with_tokenizer

PACKAGES = ("semchunk",)
OLDEST = {"semchunk": "4.1.1"}
VARIANTS = ("characters", "hf")
VARIANT_PACKAGES = {"hf": ("tokenizers",)}
_OPTIONS: Space = {"memoize": [False, True], "max_token_chars": [None, 256]}


def chunkers(count: Callable[[str], int] = len) -> Callable[..., object]:
    import semchunk

    def make(size: int, overlap: int, memoize: bool = False, **more: Any) -> object:
        # It keeps each counter's cache for good, so that is small here, and off unless it is under test.
        return semchunk.chunkerify(count, size, memoize=memoize, cache_maxsize=32, **more)

    return make


def token_chunkers(tokenizer: Any) -> Callable[..., object]:
    return chunkers(lambda text: len(tokenizer.encode(text, add_special_tokens=False)))


def build(variant: str, *, overrides: Mapping[str, object] = {}) -> Subject:
    if variant == "hf":
        return with_tokenizer(overrides, token_chunkers, options=_OPTIONS)
    refuse_tokenizer(overrides, "semchunk:hf")
    return from_library("chunking", {}, chunkers, options=_OPTIONS)
