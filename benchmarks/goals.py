"""Timing things side by side, and holding the ratio to a goal."""

import argparse
import math
import statistics
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    name: str
    first: float
    second: float
    least: float = 0
    most: float = math.inf


def in_turns(sides: Sequence[Callable[[], object]], rounds: int) -> list[float]:
    """The median seconds of each side. They take turns, so that a change in the machine's load meets all alike."""
    times: list[list[float]] = [[] for _ in sides]
    for _ in range(rounds):
        for side, taken in zip(sides, times, strict=True):
            began = time.perf_counter()
            side()
            taken.append(time.perf_counter() - began)
    return list(map(statistics.median, times))


def measure(usage: str, parts: Mapping[str, Callable[[int], Iterable[Figure]]]) -> bool:
    """Run the parts that the command line names, and print each figure as it comes. True if a goal was missed."""
    parser = argparse.ArgumentParser(description=usage, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"there is no part {unknown.pop()}; use {', '.join(parts)}")
    missed = False
    for figure in (figure for part in options.parts or parts for figure in parts[part](options.rounds)):
        ratio = figure.first / figure.second
        met = figure.least <= ratio <= figure.most
        bounds = [f">= {figure.least:.3g}"] * (figure.least > 0) + [f"<= {figure.most:.3g}"] * (figure.most < math.inf)
        pair = f"{figure.first:.3g} / {figure.second:.3g}"
        print(
            f"{figure.name:56}{pair:>18} ={ratio:6.2f}  {'met' if met else 'MISSED':7}{', '.join(bounds)}", flush=True
        )
        missed |= not met
    return missed
