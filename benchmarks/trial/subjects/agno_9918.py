"""Agno's RecursiveChunking as a split function."""

from agno.knowledge.chunking.recursive import RecursiveChunking
from agno.knowledge.document.base import Document


def split(text, size, overlap):
    return [
        chunk.content for chunk in RecursiveChunking(chunk_size=size, overlap=overlap).chunk(Document(content=text))
    ]
