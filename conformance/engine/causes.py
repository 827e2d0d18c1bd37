"""Findings whose smallest cases fail each other's checks have one cause, and are shown as one."""

from collections.abc import Mapping

from conformance.engine.judge import Fault, Judgement
from conformance.engine.suite import AnySuite


def grouped(suite: AnySuite, shown: Mapping[Fault, Judgement]) -> list[list[Fault]]:
    """`shown` has the judgement on each finding's case. A group starts with its most telling finding."""
    # A suite lists its checks from the most basic on.
    rank = {check.id: (check.level != "must", index) for index, check in enumerate(suite.checks)}

    def fails(fault: Fault, other: Fault) -> bool:
        # Two crashes of different kinds have nothing in common but their check.
        return other[0] != suite.no_crash.id and any(each.check == other[0] for each in shown[fault].failures)

    def silences(fault: Fault, other: Fault) -> bool:
        return other[0] in dict(shown[fault].silenced)

    def linked(one: Fault, other: Fault) -> bool:
        return any(fails(a, b) and (fails(b, a) or silences(b, a)) for a, b in ((one, other), (other, one)))

    groups: list[list[Fault]] = []
    for fault in shown:
        near = [group for group in groups if any(linked(fault, other) for other in group)]
        groups = [group for group in groups if group not in near] + [
            [fault, *(each for group in near for each in group)]
        ]
    return [sorted(group, key=lambda fault: (rank[fault[0]], fault[1])) for group in groups]
