"""The three ways to find chunks. Each gives all that it finds, the best first."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from conformance.reference.retrieval.catalog import Chunk, Document
from conformance.reference.retrieval.filetypes import ascii_lower
from conformance.reference.retrieval.options import Limits
from conformance.reference.retrieval.provider import Vectors
from conformance.reference.retrieval.tokens import tokens

IDENTIFIER_TIER = 3
_IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
Scored = tuple[float, Chunk]


@dataclass(frozen=True)
class Found:
    hits: list[Scored] = field(default_factory=list)
    truncated: bool = False
    fallback: str | None = None


class Channels:
    k1, b = 1.2, 0.75

    def __init__(self, limits: Limits) -> None:
        self.limits = limits

    def exact(self, query: str, documents: Iterable[Document]) -> Found:
        """The score is the tier: 3 for a whole identifier, 2 for a substring, 1 for one in another case."""
        whole = _IDENTIFIER.fullmatch(query) and re.compile(rf"\b{query}\b", re.ASCII)
        lower = query.lower()

        def tier(text: str) -> int:
            if query in text:
                return IDENTIFIER_TIER if whole and whole.search(text) else 2
            return int(lower in ascii_lower(text))

        return Found(_best_first((tier(chunk.text), chunk) for document in documents for chunk in document.chunks))

    def lexical(self, query: str, documents: Iterable[Document]) -> Found:
        terms = list(dict.fromkeys(tokens(query)))[: self.limits.max_lexical_terms]
        files = self.population(terms, documents)
        chunks = [chunk for file in files[: self.limits.max_lexical_files] for chunk in file.chunks if chunk.terms]
        return Found(_best_first(self.bm25(terms, chunks)), truncated=len(files) > self.limits.max_lexical_files)

    def population(self, terms: Sequence[str], documents: Iterable[Document]) -> list[Document]:
        """As in A3S, BM25's statistics come only from the files that hold a term."""
        return [file for file in documents if any(term in chunk.terms for chunk in file.chunks for term in terms)]

    def bm25(self, terms: Sequence[str], chunks: Sequence[Chunk]) -> Iterable[Scored]:
        lengths = [chunk.terms.total() for chunk in chunks]
        average = max(1, sum(lengths) / max(1, len(chunks)))
        holders = {term: sum(term in chunk.terms for chunk in chunks) for term in terms}
        weights = {term: math.log(1 + (len(chunks) - n + 0.5) / (n + 0.5)) for term, n in holders.items()}
        for chunk, length in zip(chunks, lengths, strict=True):
            # Not `sum`, whose rounding changed in Python 3.12: ties must fall alike everywhere.
            score, damping = 0.0, self.k1 * (1 - self.b + self.b * length / average)
            for term in terms:
                if count := chunk.terms.get(term):
                    score += weights[term] * (count * (self.k1 + 1) / (count + damping))
            yield score, chunk

    def semantic(self, query: Vectors, documents: Iterable[Document], vectors: Mapping[str, Vectors]) -> Found:
        hits: list[Scored] = []
        wide = query.astype(np.float64)
        for document in documents:
            # Not a matrix product, in which equal rows need not round alike.
            scores = (vectors[document.path] * wide).sum(axis=1).astype(np.float32)
            hits += zip(scores.tolist(), document.chunks, strict=True)
        return Found(sorted(hits, key=lambda hit: (-hit[0], hit[1].path, hit[1].id)))


def _best_first(hits: Iterable[Scored]) -> list[Scored]:
    """The sort is stable, so ties stay in chunk order."""
    return sorted((hit for hit in hits if hit[0] > 0), key=lambda hit: -hit[0])
