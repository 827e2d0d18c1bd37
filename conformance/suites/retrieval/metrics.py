"""Retrieval quality over a fixture's tasks, as A3S Code's evaluation defines it."""

import math
from collections.abc import Iterable, Sequence
from typing import Annotated

from msgspec import Meta

from conformance.contracts.values import Foreign, JsonObject

TOP = 5


class Ranked(Foreign, rename="camel"):
    """What a stored run says of its one search."""

    expected_path_rank: Annotated[int, Meta(ge=1)] | None = None
    result_count: int = 0


def quality(ranks: Sequence[int | None], returned: int) -> JsonObject:
    """A task's rank is that of the first hit with its labelled path; `returned` counts the hits of all tasks."""
    top = [rank for rank in ranks if rank and rank <= TOP]
    return {
        "precisionAt5": ratio(len(top), TOP * len(ranks)),
        "returnedResultPrecision": ratio(len(top), returned),
        "recallAt5": ratio(len(top), len(ranks)),
        "mrr": ratio(sum(1 / rank for rank in ranks if rank), len(ranks)),
        "ndcgAt5": ratio(sum(1 / math.log2(rank + 1) for rank in top), len(ranks)),
    }


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def percentiles(name: str, values: Iterable[float | None]) -> JsonObject:
    """By nearest rank. Without values there is no percentile, rather than one of 0."""
    known = sorted(value for value in values if value is not None)
    return {f"{name}P{p}Ms": known[math.ceil(p * len(known) / 100) - 1] if known else None for p in (50, 95)}
