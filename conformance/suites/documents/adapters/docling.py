"""Docling's `HybridChunker`, after its Markdown reader."""

from collections.abc import Callable
from io import BytesIO
from typing import Any

from conformance.suites.recognising import is_a
from conformance.suites.splitter_calls import Splitter, counts_characters


def split_markdown(make: Any, text: str, format: str, size: int) -> object:
    from docling.backend.md_backend import MarkdownDocumentBackend
    from docling.datamodel.base_models import InputFormat
    from docling.datamodel.document import InputDocument

    stream, chunker = BytesIO(text.encode()), make(size)
    source = InputDocument(stream, InputFormat.MD, MarkdownDocumentBackend, filename="document.md")
    chunks = chunker.chunk(MarkdownDocumentBackend(source, stream).convert())
    # The limit is on the text with its headings, which is what it advises to embed.
    return [{"text": chunker.contextualize(chunk), "headings": chunk.meta.headings or []} for chunk in chunks]


def _tokens(chunker: Any) -> Callable[[str], int] | None:
    return None if counts_characters(count := chunker.tokenizer.count_tokens) else count


RECOGNISERS = (
    Splitter(is_a("docling", "HybridChunker"), split_markdown, lambda _: {"document_size": "hard"}, _tokens),
)
