"""Merging one subject's reports, and setting several subjects side by side."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from conformance.contracts.values import JsonObject, Value
from conformance.engine import codec
from conformance.engine.errors import UsageError
from conformance.engine.files import read_json
from conformance.engine.results import CheckResult, Report, Verdict, joined
from conformance.reports.snapshots import differences
from conformance.reports.wording import titled

_NAMED_SHARDS = 20


class Difference(Value):
    # A check's id, or `suite/case` for a fixed case.
    where: str
    subjects: tuple[str, str]
    changes: tuple[str, ...]


class Comparison(Value):
    schema_version: Literal[1]
    verdict: Verdict
    differences: tuple[Difference, ...]
    # The suites that more than one of the subjects ran.
    shared: tuple[str, ...]
    reports: tuple[Report, ...]


def is_comparison(data: JsonObject) -> bool:
    return {"differences", "reports"} <= data.keys()


def read_reports(path: Path) -> tuple[Report, ...]:
    """A report, or those that a comparison holds."""
    if isinstance(data := read_json(path), dict) and is_comparison(data):
        return codec.read(path, Comparison).reports
    return (codec.read(path, Report),)


def merge_all(reports: Sequence[Report]) -> list[Report]:
    """One report for each subject. Two that ran the same check are kept apart, to be compared."""
    groups: list[list[Report]] = []
    for report in reports:
        group = next((group for group in groups if all(_complement(report, other) for other in group)), None)
        if group is None:
            groups.append(group := [])
        group.append(report)
    return [_merge(group) for group in groups]


def compare(reports: Sequence[Report]) -> Comparison:
    """A config's subject is compared only with one of the same name."""
    # A whole lacks a shard, though each of its parts may pass.
    verdicts = {each.verdict for report in reports for each in (report, *report.parts)}
    reports = [part for report in reports for part in report.parts]
    ran = [titled(suite) for report in reports for suite in report.suites]
    shared = tuple(dict.fromkeys(name for name in ran if ran.count(name) > 1))
    found = tuple(_differences(reports))
    verdict: Verdict = (
        "FAIL" if found or "FAIL" in verdicts else "PASS" if verdicts == {"PASS"} and shared else "UNPROVEN"
    )
    return Comparison(1, verdict, found, shared, tuple(reports))


def _complement(report: Report, other: Report) -> bool:
    apart = set(map(titled, report.checks)).isdisjoint(map(titled, other.checks))
    return apart and bool((report.subjects and other.subjects) or report.subject == other.subject)


def _merge(group: list[Report]) -> Report:
    shards = {report.shard for report in group if report.shard}
    if len(counts := {count for _, count in shards}) > 1:
        raise UsageError(f"the reports of {group[0].subject} are shards of different splits: {sorted(shards)}")
    absent = (f"{index}/{count}" for count in counts for index in range(1, count + 1) if (index, count) not in shards)
    missing = list(islice(absent, _NAMED_SHARDS))
    if group[0].subjects:
        parts = [part for report in group for part in report.parts]
        names = dict.fromkeys(part.subject for part in parts)
        merged = joined([_merge([part for part in parts if part.subject == name]) for name in names])
        notes = [f"shard {shard} is missing" for shard in missing]
        merged = replace(merged, partial=merged.partial or any(each.partial for each in group) or bool(missing))
        return replace(merged, verdict=merged.recomputed, notes=tuple(notes))
    checks = tuple(check for report in group for check in report.checks)
    suites = tuple(suite for report in group for suite in report.suites)
    strict, partial = any(report.strict for report in group), bool(missing) or any(report.partial for report in group)
    notes = [note for report in group for note in report.notes] + [f"shard {shard} is missing" for shard in missing]
    merged = replace(
        group[0],
        checks=checks,
        suites=suites,
        seed=group[0].seed if len({report.seed for report in group}) == 1 else None,
        strict=strict,
        partial=partial,
        shard=None,
        seconds=sum(report.seconds for report in group),
        notes=tuple(dict.fromkeys(notes)),
        error=next((report.error for report in group if report.error), None),
    )
    return replace(merged, verdict=merged.recomputed)


def _differences(reports: Sequence[Report]) -> Iterator[Difference]:
    """Each subject against the first one that has the same check or fixed case."""
    verdicts: dict[str, tuple[Report, CheckResult]] = {}
    fixed: dict[str, tuple[Report, object]] = {}
    for report in reports:
        for check in report.checks:
            if check.verdict != "NOT_CLAIMED":
                first, theirs = verdicts.setdefault(titled(check), (report, check))
                if theirs.verdict != check.verdict:
                    yield Difference(
                        titled(check), (first.subject, report.subject), (f"{theirs.verdict} -> {check.verdict}",)
                    )
        for suite in report.suites:
            for name, seen in suite.fixed.items():
                first, earlier = fixed.setdefault(f"{titled(suite)}/{name}", (report, seen))
                if changes := differences(earlier, seen):
                    yield Difference(f"{titled(suite)}/{name}", (first.subject, report.subject), tuple(changes))
