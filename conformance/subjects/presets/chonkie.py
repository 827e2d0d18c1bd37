"""Chonkie's chunkers, with its built-in tokenizers."""

from conformance.subjects.presets import from_source
from conformance.subjects.subject import Subject

PACKAGES = ("chonkie",)
# Only the token chunker takes an overlap.
VARIANTS: dict[str, tuple[str, dict[str, object]]] = {
    "recursive": ('RecursiveChunker(tokenizer="character", chunk_size=size)', {"overlap": "none"}),
    "token": (
        'TokenChunker(tokenizer="character", chunk_size=size, chunk_overlap=overlap)',
        # Windows of a fixed number of tokens, of which neighbours share `chunk_overlap`.
        {"overlap": "exact", "windows": "full"},
    ),
    # Its size is in bytes, though its offsets are in characters.
    "fast": ("FastChunker(chunk_size=size)", {"overlap": "none", "size_unit": "byte"}),
    # The word tokenizer splits at spaces only.
    "words": ('RecursiveChunker(tokenizer="word", chunk_size=size)', {"overlap": "none", "size_unit": "spaced"}),
}

SOURCE = """
import chonkie


def split(text, size, overlap):
    chunker = chonkie.{chunker}
    return [dict(text=chunk.text, start=chunk.start_index, end=chunk.end_index) for chunk in chunker.chunk(text)]
"""


def build(variant: str) -> Subject:
    chunker, capabilities = VARIANTS[variant]
    return from_source("chunking", SOURCE.format(chunker=chunker), capabilities)
