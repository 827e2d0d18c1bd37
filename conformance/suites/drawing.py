"""Weighted choices for strategies. They shrink towards the first, so that comes simplest."""

from typing import TypeVar

from hypothesis import strategies as st

T = TypeVar("T")


def weighted(weights: dict[T, int]) -> st.SearchStrategy[T]:
    return st.sampled_from([choice for choice, weight in weights.items() for _ in range(weight)])


def one_in(count: int) -> st.SearchStrategy[bool]:
    return weighted({False: count - 1, True: 1})
