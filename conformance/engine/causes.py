"""Findings whose smallest cases fail each other's checks have one cause, and are shown as one."""

from collections.abc import Mapping
from dataclasses import dataclass

from conformance.contracts.values import STEP_TAG, Json, Value
from conformance.engine import codec
from conformance.engine.judge import Fault, Judgement
from conformance.engine.shrink import strings, weight
from conformance.engine.suite import AnySuite


@dataclass(frozen=True)
class Shown:
    """A finding's case, as it was judged."""

    case: Value
    judgement: Judgement
    # The cases just below it, which the shrinker tried last, and which fail in other ways.
    below: tuple["Shown", ...] = ()

    def fails(self, check: str) -> bool:
        return any(failure.check == check for failure in self.judgement.failures)


def grouped(suite: AnySuite, shown: Mapping[Fault, Shown]) -> list[list[Fault]]:
    """Each group starts with its most telling finding."""
    # A suite lists its checks from the most basic on.
    rank = {check.id: (check.level != "must", index) for index, check in enumerate(suite.checks)}

    def explains(fault: Fault, other: Fault) -> bool:
        one, two = shown[fault], shown[other]
        if fault[0] == other[0]:
            # Two crashes of different kinds have nothing in common but their check.
            slipped = any(near.judgement.failure(other) for near in one.below)
            return fault[0] != suite.no_crash.id and (slipped or _alike(one.case, two.case))
        if one.fails(other[0]):
            return two.fails(fault[0])
        # A check that it silences can fail only at the same fault's edge, where a cut turns one into the other.
        return other[0] in dict(one.judgement.silenced) and (
            any(near.fails(fault[0]) and _characters(near) <= _characters(two) for near in (two, *two.below))
            or any(near.fails(other[0]) and strings(near.case) == strings(two.case) for near in one.below)
        )

    groups: list[list[Fault]] = []
    for fault in shown:
        near = [group for group in groups if any(explains(fault, other) or explains(other, fault) for other in group)]
        groups = [group for group in groups if group not in near] + [
            [fault, *(each for group in near for each in group)]
        ]
    return [sorted(group, key=lambda fault: (rank[fault[0]], fault[1])) for group in groups]


def _characters(shown: Shown) -> set[str]:
    """A smaller case with a new character may have met another fault."""
    return set("".join(strings(shown.case)))


def _alike(one: Value, other: Value) -> bool:
    """Cases of one build and about one size. A finding whose case is otherwise is shown by itself."""
    small, large = sorted(sum(weight(case)[:2]) for case in (one, other))
    return large <= 2 * small and _build(codec.encode(one)) == _build(codec.encode(other))


def _build(node: Json) -> Json:
    """Its lists and its kinds of step or block, without their values."""
    if isinstance(node, list):
        return list(map(_build, node))
    parts = node.items() if isinstance(node, dict) else ()
    return {key: _build(each) for key, each in parts if isinstance(each, list)} | {
        key: each for key, each in parts if key in (STEP_TAG, "kind", "format")
    }
