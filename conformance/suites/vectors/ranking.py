"""The model of nearness. Each distance is a range, wide enough for float32, so that near ties fall either way."""

import math
from collections.abc import Iterable, Mapping, Sequence

from conformance.contracts.vectors import Metric
from conformance.suites.vectors.case import Record

# Float32 has a step of 1e-7, and a sum over many dimensions loses more.
_ERROR = 2e-5


class Ranking:
    def __init__(self, held: Mapping[str, Record], vector: list[float], metric: Metric) -> None:
        import numpy as np  # slow, and every command loads every suite

        query = np.array(vector)
        matrix = np.array([record.vector for record in held.values()]).reshape(-1, len(vector))
        lengths, length = np.linalg.norm(matrix, axis=1), np.linalg.norm(query)
        if metric == "l2":
            # Many stores compute |a|² + |b|² - 2ab, whose error grows with the lengths.
            distance, size = ((matrix - query) ** 2).sum(axis=1), lengths**2 + length**2
        elif metric == "dot":
            distance, size = -(matrix @ query), lengths * length
        else:
            distance = 1 - matrix @ query / np.where(lengths > 0, lengths * length, 1)
            size = np.where(lengths > 0, 1, np.inf)  # a zero vector has no cosine, and so may stand anywhere
        error = _ERROR * (size + 1)
        self.low: dict[str, float] = dict(zip(held, (distance - error).tolist(), strict=True))
        self.high: dict[str, float] = dict(zip(held, (distance + error).tolist(), strict=True))

    def has_place(self, name: str) -> bool:
        return math.isfinite(self.high[name])

    def nearer(self, one: str, other: str) -> bool:
        return self.high[one] < self.low[other]

    def best(self, ids: Iterable[str]) -> list[str]:
        return sorted(filter(self.has_place, ids), key=lambda name: self.low[name] + self.high[name])

    def inversion(self, ids: Sequence[str]) -> tuple[str, str] | None:
        """An id that stands before a nearer one, and that one."""
        farthest = None
        for name in ids:
            if farthest is not None and self.nearer(name, farthest):
                return farthest, name
            if farthest is None or self.low[name] > self.low[farthest]:
                farthest = name
        return None

    def surely_among(self, name: str, count: int) -> bool:
        """Whether it is one of so many nearest records, however ties fall."""
        return sum(low <= self.high[name] for low in self.low.values()) <= count
