"""The embedder that the kit owns. A vector tells which text it was made from, also once it is scaled or rounded."""

import hashlib
import itertools
import math
from collections.abc import Iterable, Sequence

DIMENSION = 8
# The first component of every vector, before it is scaled to length 1. The others are read relative to it.
_SCALE = 32
Mark = tuple[int, ...]


class EmbeddingFailed(RuntimeError):
    pass


def mark_of_text(text: str) -> Mark:
    noise = hashlib.shake_128(text.encode(errors="replace")).digest(DIMENSION - 1)
    return tuple([byte % 64 - 32 for byte in noise])


def mark_of_vector(vector: Sequence[float]) -> Mark:
    """Empty for one that cannot be the kit's."""
    if len(vector) != DIMENSION or not vector[0] > 1e-9 or not math.isfinite(sum(vector) / vector[0] * _SCALE):
        return ()
    return tuple([round(value / vector[0] * _SCALE) for value in vector[1:]])


class Embedder:
    def __init__(self) -> None:
        self.texts: dict[Mark, str] = {}
        self.arm()

    def arm(self, fails: int = 0, once: bool = False) -> None:
        """Start a new record. The call with this number fails, and unless `once` each later one."""
        self.fails, self.once, self.calls = fails, once, itertools.count(1)
        self.embedded: list[str] = []
        self.failed: list[list[str]] = []

    def embed(self, texts: Iterable[str]) -> list[list[float]]:
        if isinstance(texts, str):
            raise TypeError("embed takes a list of texts")
        texts, number = list(texts), next(self.calls)
        if number == self.fails or (0 < self.fails < number and not self.once):
            self.failed.append(texts)
            raise EmbeddingFailed("the embedder failed, as the case says")
        self.embedded += texts
        marks = [mark_of_text(text) for text in texts]
        self.texts.update(zip(marks, texts, strict=True))
        lengths = [math.hypot(_SCALE, *mark) for mark in marks]
        return [[value / length for value in (_SCALE, *mark)] for mark, length in zip(marks, lengths, strict=True)]
