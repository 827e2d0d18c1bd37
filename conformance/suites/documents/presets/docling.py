"""Docling's `HybridChunker`. Each character is a token, so that nothing is downloaded."""

import warnings
from collections.abc import Callable

from conformance.engine.options import Space
from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject

PACKAGES = ("docling-core", "docling-slim", "beautifulsoup4", "marko", "semchunk", "transformers", "tree-sitter")
OLDEST = {"docling-core": "2.108.0"}
VARIANTS = ("hybrid",)
_OPTIONS: Space = {
    "merge_peers": [True, False],
    "always_emit_headings": [False, True],
    "repeat_table_header": [True, False],
    "omit_header_on_overflow": [False, True],
}


def chunkers() -> Callable[..., object]:
    from docling_core.transforms.chunker.hybrid_chunker import HybridChunker
    from docling_core.transforms.chunker.tokenizer.base import BaseTokenizer

    warnings.filterwarnings("ignore", module="docling_core")

    class Characters(BaseTokenizer):  # type: ignore[misc]
        size: int

        def count_tokens(self, text: str) -> int:
            return len(text)

        def get_max_tokens(self) -> int:
            return self.size

        def get_tokenizer(self) -> object:
            return len

    return lambda size, **options: HybridChunker(tokenizer=Characters(size=size), **options)


def build(variant: str) -> Subject:
    return from_library("documents", {}, chunkers, options=_OPTIONS)
