"""RecursiveChunking with overlap adds last chunks that only repeat the end of the text."""

import itertools

from agno.knowledge.chunking.recursive import RecursiveChunking
from agno.knowledge.document.base import Document

text = "".join(f"{n:03d}" for n in range(50))
chunks = [c.content for c in RecursiveChunking(chunk_size=60, overlap=8).chunk(Document(content=text))]
print("got:", [b for a, b in itertools.pairwise(chunks) if b in a], "inside the chunk before")
print("expected: []")
