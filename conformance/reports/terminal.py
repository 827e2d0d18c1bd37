"""The report for a person at a terminal. Whatever came from the subject is shown as text, never as markup."""

from collections import Counter
from collections.abc import Iterator

from rich.console import Console
from rich.text import Text

from conformance.engine.display import plural, show, visible
from conformance.engine.results import CheckResult, CorpusResult, Finding, Report, SuiteResult
from conformance.reports.wording import (
    by_urgency,
    case_counts,
    counted,
    excused,
    finding_lines,
    label_counts,
    promises,
    rounded,
    severity,
    titled,
    verdict_words,
)

STYLES = {
    "PASS": "green",
    "FAIL": "bold red",
    "STALE": "bold red",
    "WARN": "yellow",
    "KNOWN": "cyan",
    "UNPROVEN": "yellow",
    "NOT_CLAIMED": "dim",
}
_FEW = 3
_HEADLINES = ("files", "chunks", "vectorBytes", "documentRequests", "ranks", "recall", "recallAt5", "mrr", "ndcgAt5")


def console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


def labelled(label: str, text: str) -> Text:
    return Text.assemble((label, STYLES.get(label, "")), " ", visible(text))


def print_report(report: Report, *, verbose: bool = False) -> None:
    """What fails the run comes first."""
    out, findings = console(), by_urgency(report)
    _print_findings(out, report, [each for each in findings if not each[1].reason], verbose)
    for check in (check for check in report.checks if check.stale):
        out.print(labelled("STALE", f"{titled(check)}   {check.message}"))
    for part in report.parts:
        _print_verdicts(out, part, verbose)
    _print_findings(out, report, [each for each in findings if each[1].reason], verbose)
    for part in report.parts:
        _print_summary(out, part)
        if report.subjects:
            out.print(labelled(part.verdict, verdict_words(part)), end="\n\n" if len(report.subjects) > 1 else "\n")
    for note in report.notes if report.subjects else ():
        out.print(f"note: {visible(note)}")
    if len(report.subjects) != 1 or report.shard or report.notes:
        out.print(labelled(report.verdict, verdict_words(report)))


def _print_findings(out: Console, report: Report, findings: list[tuple[CheckResult, Finding]], verbose: bool) -> None:
    """Known failures, and the many snapshots that one change alters, must not bury what is new."""
    for check, finding in findings:
        word, name = "KNOWN" if finding.reason else severity(report, check), titled(check)
        place = 0 if verbose or not check.id.endswith(".snapshot") else check.findings.index(finding)
        if place == _FEW:
            out.print(labelled(word, f"{name}   and {len(check.findings) - _FEW} more; -v shows them"), end="\n\n")
        elif finding.reason and not verbose:
            out.print(labelled(word, f"{name}   {excused(finding)}"))
        elif place < _FEW and (verbose or not finding.part_of):
            out.print(labelled(word, f"{name}   {check.rule}"))
            out.print("\n".join(finding_lines(finding)), end="\n\n")


def _print_verdicts(out: Console, report: Report, verbose: bool) -> None:
    """Of the checks that have no finding."""
    # One crash can leave every other check unproven, all for the same reason.
    reasons = Counter(check.message for check in report.checks if check.verdict == "UNPROVEN" and not verbose)
    shared = {reason: count for reason, count in reasons.items() if count > _FEW}
    for check in report.checks:
        if check.findings or (check.verdict == "UNPROVEN" and check.message in shared):
            continue
        if verbose or check.verdict in ("FAIL", "UNPROVEN"):
            out.print(labelled(check.verdict, _check_line(check)))
            for name, words in {"on trust": "; ".join(check.on_trust), "no proof of": check.no_proof_of}.items():
                if words:
                    out.print(visible(f"    {name}: {words}"), style="dim")
    for reason, count in shared.items():
        out.print(labelled("UNPROVEN", f"{count} checks{f' ({report.subject})' * bool(report.spec)}   {reason}"))


def _print_summary(out: Console, report: Report) -> None:
    for suite in report.suites:
        out.print(_suite_line(report, suite))
        if suite.ways:
            never = [way for way, count in suite.ways.items() if not count]
            words = f"{len(suite.ways) - len(never)} of {len(suite.ways)} options and calls judged"
            out.print(visible(f"          {words}" + f"; never {', '.join(never)}" * bool(never)))
        for line in _corpus_lines(suite.corpus) if suite.corpus else ():
            out.print(visible(line))
        for fixture, metrics in suite.metrics.items():
            figures = (f"{key} {show(rounded(metrics[key]))}" for key in _HEADLINES if key in metrics)
            out.print(f"          {visible(fixture)}: {', '.join(figures)}")
        for reason in suite.unproven:
            out.print(labelled("UNPROVEN", f"{suite.name}: {reason}"))
    for note in report.notes:
        out.print(f"note: {visible(note)}")


def _check_line(check: CheckResult) -> str:
    substitute = f"(substitute: {check.substitute}) " if check.substitute else ""
    source = f" [{check.provenance}{', on trust' if check.on_trust else ''}]" if check.provenance else ""
    return f"{substitute}{titled(check)}{source}   {check.message or plural(check.examples, 'case')}"


def _suite_line(report: Report, suite: SuiteResult) -> str:
    checks = counted(label_counts(report, suite))
    return visible(f"{suite.name:<10}{checks}; {case_counts(suite)}  {promises(suite)}".rstrip())


def _corpus_lines(corpus: CorpusResult) -> Iterator[str]:
    yield f"corpus    {plural(corpus.judged, 'file')} judged, {corpus.refused:,} refused, {corpus.skipped:,} skipped"
    for reason, paths in corpus.left_out.items():
        more = ", …" if len(paths) > _FEW else ""
        yield f"          {len(paths):,} {reason}: {', '.join(paths[:_FEW])}{more}"
