"""Findings whose smallest cases fail each other's checks have one cause, and are shown as one."""

from collections.abc import Mapping

from conformance.engine.judge import Fault, Judgement
from conformance.engine.suite import AnySuite


def grouped(suite: AnySuite, shown: Mapping[Fault, Judgement], below: Mapping[Fault, set[str]]) -> list[list[Fault]]:
    """`shown` has the judgement on each finding's case, and `below` the checks that fail when it is cut down.

    A group starts with its most telling finding.
    """
    # A suite lists its checks from the most basic on.
    rank = {check.id: (check.level != "must", index) for index, check in enumerate(suite.checks)}

    def fails(fault: Fault, other: Fault) -> bool:
        # Two crashes of different kinds have nothing in common but their check.
        return other[0] != suite.no_crash.id and any(each.check == other[0] for each in shown[fault].failures)

    def explains(fault: Fault, other: Fault) -> bool:
        """Its failure silences the other check, which so can fail only on the edge of the same fault."""
        return other[0] in dict(shown[fault].silenced) and (fails(other, fault) or fault[0] in below.get(other, ()))

    def linked(one: Fault, other: Fault) -> bool:
        return (fails(one, other) and fails(other, one)) or explains(one, other) or explains(other, one)

    groups: list[list[Fault]] = []
    for fault in shown:
        near = [group for group in groups if any(linked(fault, other) for other in group)]
        groups = [group for group in groups if group not in near] + [
            [fault, *(each for group in near for each in group)]
        ]
    return [sorted(group, key=lambda fault: (rank[fault[0]], fault[1])) for group in groups]
