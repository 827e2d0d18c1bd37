"""Docling's `HybridChunker`, after its Markdown reader. Each character is a token, so that nothing is downloaded."""

import warnings
from collections.abc import Callable
from io import BytesIO

from conformance.subjects.presets import from_factory
from conformance.subjects.subject import Subject

PACKAGES = ("docling-core", "docling-slim", "beautifulsoup4", "marko", "semchunk", "transformers", "tree-sitter")
VARIANTS = ("hybrid",)


def make_split() -> Callable[[str, str, int], object]:
    from docling.backend.md_backend import MarkdownDocumentBackend
    from docling.datamodel.base_models import InputFormat
    from docling.datamodel.document import InputDocument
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

    def split_document(text: str, format: str, size: int) -> object:
        stream = BytesIO(text.encode())
        source = InputDocument(stream, InputFormat.MD, MarkdownDocumentBackend, filename="document.md")
        document = MarkdownDocumentBackend(source, stream).convert()
        chunker = HybridChunker(tokenizer=Characters(size=size))
        # The limit is on the text with its headings, which is what it advises to embed.
        return [
            {"text": chunker.contextualize(chunk), "headings": chunk.meta.headings or []}
            for chunk in chunker.chunk(document)
        ]

    return split_document


def build(variant: str) -> Subject:
    return from_factory("documents", {"document_size": "hard"}, make_split)
