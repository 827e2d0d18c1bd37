"""A short Markdown summary, such as GitHub shows for a step. A subject's text appears only as code."""

import re
from collections.abc import Iterator

from conformance.engine.display import plural, visible
from conformance.engine.results import CheckResult, Report
from conformance.reports.bugs import fenced
from conformance.reports.merge import Comparison
from conformance.reports.wording import (
    QUIET,
    by_urgency,
    case_counts,
    finding_lines,
    label,
    label_counts,
    promises,
    side_by_side,
    titled,
    verdict_words,
)

# GitHub drops a summary of more than 1 MiB.
_SHOWN = 20
_SHOWN_LINES = 30
_LINE_LENGTH = 400


def markdown_summary(result: Report | Comparison) -> str:
    return "\n\n".join(filter(None, _compared(result) if isinstance(result, Comparison) else _single(result))) + "\n"


def _single(report: Report) -> Iterator[str]:
    yield f"## Conformance: {report.verdict}"
    yield code_span(verdict_words(report))
    verdicts = [[each.verdict, code_span(verdict_words(each)), code_span(each.error or "")] for each in report.parts]
    yield table(["Verdict", "Subject", "Error"], verdicts if report.subjects else [])
    rows = []
    for suite in report.suites:
        checks = ", ".join(f"{count} {word}" for word, count in label_counts(report, suite).items())
        rows.append([code_span(titled(suite)), checks, case_counts(suite), code_span(promises(suite))])
    yield table(["Suite", "Checks", "Cases", "Capabilities"], rows)
    # A verdict that rests on a model or a substitute is never shown without saying so.
    listed = [c for c in report.checks if label(report, c) not in QUIET or c.provenance or c.substitute]
    yield table(
        ["Verdict", "Check", "Why"], [[label(report, check), code_span(titled(check)), _why(check)] for check in listed]
    )
    findings = [(check, finding) for check, finding in by_urgency(report) if not finding.part_of]
    for check, finding in findings[:_SHOWN]:
        lines = [f"  rule    {check.rule}", *finding_lines(finding)]
        if len(lines) > _SHOWN_LINES:
            lines[_SHOWN_LINES - 2 : -1] = ["          …"]
        yield f"### {code_span(titled(check))}{' (known)' if finding.reason else ''}"
        yield fenced([_cut(line[2:]) for line in lines])
    yield _rest(len(findings), "finding")
    unproven = [f"- UNPROVEN {code_span(f'{titled(it)}: {why}')}" for it in report.suites for why in it.unproven]
    yield "\n".join(unproven + [f"- Note: {code_span(note)}" for part in report.parts for note in part.notes])


def _compared(comparison: Comparison) -> Iterator[str]:
    reports = comparison.reports
    yield f"## Conformance: {comparison.verdict}, {plural(len(comparison.differences), 'difference')}"
    yield "\n".join(f"{n}. {report.verdict} {code_span(verdict_words(report))}" for n, report in enumerate(reports, 1))
    if not comparison.shared:
        yield "The subjects share no suite."
    yield table(
        ["Check", *(str(number) for number in range(1, len(reports) + 1))],
        [[code_span(check), *row] for check, row in side_by_side(reports).items()],
    )
    for difference in comparison.differences[:_SHOWN]:
        yield f"{code_span(difference.where)} differs, from {' to '.join(map(code_span, difference.subjects))}:"
        yield fenced([_cut(change) for change in difference.changes])
    yield _rest(len(comparison.differences), "difference")


def _why(check: CheckResult) -> str:
    parts = {
        "": check.message.partition("\n")[0],
        "source: ": check.provenance,
        "substitute: ": check.substitute,
        "on trust: ": "; ".join(check.on_trust),
        "no proof of: ": check.no_proof_of,
    }
    return "; ".join(name + code_span(words) for name, words in parts.items() if words)


def _rest(count: int, noun: str) -> str:
    return f"The JSON and HTML reports have {plural(count - _SHOWN, f'more {noun}')}." if count > _SHOWN else ""


def table(head: list[str], rows: list[list[str]]) -> str:
    # A pipe ends a cell even inside a code span.
    lines = (" | ".join(cell.replace("|", "\\|") for cell in row) for row in (head, ["---"] * len(head), *rows))
    return "\n".join(f"| {line} |" for line in lines) if rows else ""


def code_span(text: str) -> str:
    """A code span that nothing inside it can end. Backslash escapes would still let links and mentions through."""
    text = _cut(visible(text))
    ticks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " * ("`" in text)
    return f"{ticks}{padding}{text}{padding}{ticks}" if text else ""


def _cut(line: str) -> str:
    return line if len(line) <= _LINE_LENGTH else f"{line[:_LINE_LENGTH]}…"
