"""The labels and lines that the terminal, the report files and pytest share, so that all say the same."""

from collections import Counter
from collections.abc import Iterator, Sequence

from conformance.contracts.values import Json
from conformance.engine.display import plural, show, visible
from conformance.engine.results import CheckResult, Finding, Report, SuiteResult, is_binding

# The labels that need no attention.
QUIET = frozenset({"PASS", "NOT_CLAIMED"})
_ABSENT = "-"
_COUNTED_AS = {
    "PASS": "passed",
    "FAIL": "failed",
    "STALE": "stale",
    "WARN": "warned",
    "KNOWN": "known",
    "UNPROVEN": "unproven",
    "NOT_CLAIMED": "not claimed",
}


def label(report: Report, check: CheckResult) -> str:
    if check.stale or check.known:
        return "STALE" if check.stale else "KNOWN"
    return severity(report, check) if check.verdict == "FAIL" else check.verdict


def severity(report: Report, check: CheckResult) -> str:
    """The label of a finding that the baseline does not know."""
    return "FAIL" if is_binding(check, report.is_strict_on(check)) else "WARN"


def label_counts(report: Report, suite: SuiteResult | None = None) -> Counter[str]:
    checks = (each for each in report.checks if not suite or (each.subject, each.suite) == (suite.subject, suite.name))
    return Counter(label(report, check) for check in checks)


def by_urgency(report: Report) -> list[tuple[CheckResult, Finding]]:
    """The findings: those that fail the run, then warnings, then the known ones."""
    pairs = ((check, finding) for check in report.checks for finding in check.findings)
    return sorted(pairs, key=lambda pair: 2 if pair[1].reason else severity(report, pair[0]) != "FAIL")


def titled(result: CheckResult | SuiteResult) -> str:
    name = result.id if isinstance(result, CheckResult) else result.name
    return f"{name} ({result.subject})" if result.subject else name


def counted(counts: Counter[str]) -> str:
    return ", ".join(f"{counts[key]} {words}" for key, words in _COUNTED_AS.items() if counts[key])


def side_by_side(reports: Sequence[Report], *, verbose: bool = False) -> dict[str, list[str]]:
    """Each check that needs attention, with its label in every report."""
    columns = [{check.id: label(report, check) for check in report.checks} for report in reports]
    rows = {check: [other.get(check, _ABSENT) for other in columns] for column in columns for check in column}
    return {check: row for check, row in rows.items() if verbose or set(row) - QUIET - {_ABSENT}}


def finding_notes(finding: Finding) -> list[str]:
    notes = {
        "it passed in a fresh process: the subject keeps state, or is random": not finding.reproduced,
        "the time ran out before it was fully shrunk; `conformance shrink CASE` goes on": not finding.shrunk,
        f"{finding.origin} passed when the baseline's entry of this kind was written, so this is new": finding.widens,
        f"it has the same cause as {finding.part_of}": finding.part_of,
    }
    return [note for note, holds in notes.items() if holds]


def excused(finding: Finding) -> str:
    if not finding.reason:
        return ""
    return f"{finding.reason} ({plural(finding.cases, 'case')} excused)" if finding.cases else finding.reason


def case_counts(suite: SuiteResult) -> str:
    outcomes = ", ".join(
        f"{count:,} {outcome}" for outcome, count in suite.outcomes.items() if count or outcome == "judged"
    )
    return f"{plural(suite.cases, 'case')} ({outcomes})"


def finding_lines(finding: Finding) -> Iterator[str]:
    rows = {
        "input": finding.shown,
        "from": [finding.origin] if finding.origin.startswith("file ") else [],
        "got": finding.message.split("\n"),
        "reason": [excused(finding)] if finding.reason else [],
        "printed": list(dict.fromkeys(finding.output.splitlines()))[-8:],
        "note": finding_notes(finding),
        "also fails ": [", ".join(finding.also_fails)] if finding.also_fails else [],
        "replay": [finding.replay] if finding.replay else [],
    }
    for name, lines in rows.items():
        for index, line in enumerate(lines):
            yield f"  {'' if index else name:<8}{visible(line)}"


def verdict_words(report: Report) -> str:
    subject = report.subject + (" (the default; name yours with --subject)" if report.default_subject else "")
    subject += f" ({report.spec})" if report.spec else ""
    if report.error:
        return f"{subject}: could not be run"
    subject += f" with the baseline {report.baseline}" if report.baseline else ""
    subject += f", shard {report.shard[0]}/{report.shard[1]}" if report.shard else ""
    seed = "" if report.seed is None else f", seed {report.seed}"
    took = f", {report.seconds:.1f} s" if report.seconds else ""
    lost = "".join(f", {each.subject} could not be run" for each in report.subjects if each.error)
    counts = counted(label_counts(report)) or "no result"
    return f"{subject}: {counts}{lost}{seed}{took}" + ", PARTIAL" * report.partial


def promises(suite: SuiteResult) -> str:
    """Its capabilities, as `--cap` takes them."""
    return " ".join(promise(key, value) for key, value in suite.capabilities.items())


def promise(key: str, value: Json) -> str:
    return f"{key}={value if isinstance(value, str) else show(value)}"


def rounded(figure: Json) -> Json:
    return round(figure, 4) if isinstance(figure, float) else figure
