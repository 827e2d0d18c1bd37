"""Choices for strategies. They shrink towards the first, so that comes simplest."""

from collections.abc import Sequence
from functools import cache
from typing import TypeVar

from hypothesis import strategies as st

T = TypeVar("T")


def weighted(weights: dict[T, int]) -> st.SearchStrategy[T]:
    return st.sampled_from([choice for choice, weight in weights.items() for _ in range(weight)])


@cache
def one_in(count: int) -> st.SearchStrategy[bool]:
    return weighted({False: count - 1, True: 1})


def pick(draw: st.DrawFn, options: Sequence[T]) -> T:
    """For options that differ from case to case. Building a new strategy costs more than drawing from one."""
    return options[draw(_indexes(len(options)))]


@cache
def _indexes(count: int) -> st.SearchStrategy[int]:
    return st.sampled_from(range(count))
