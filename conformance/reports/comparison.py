"""Several subjects side by side, on the terminal."""

from rich.table import Table
from rich.text import Text

from conformance.engine.display import plural, visible
from conformance.reports.merge import Comparison
from conformance.reports.terminal import STYLES, console, labelled
from conformance.reports.wording import side_by_side, verdict_words


def print_comparison(comparison: Comparison, *, verbose: bool = False) -> None:
    out, reports = console(), comparison.reports
    for number, report in enumerate(reports, 1):
        out.print(f"{number}.", labelled(report.verdict, verdict_words(report)))
    table = Table("check", *(str(number) for number in range(1, len(reports) + 1)), box=None, pad_edge=False)
    for check, row in side_by_side(reports, verbose=verbose).items():
        table.add_row(Text(visible(check)), *(Text(cell, STYLES.get(cell, "")) for cell in row))
    if table.rows:
        out.print(table, soft_wrap=False)
    for difference in comparison.differences:
        out.print(visible(f"differs  {difference.where}  ({' -> '.join(difference.subjects)})"))
        for change in difference.changes:
            out.print(f"  {visible(change)}")
    shared = f"on {', '.join(comparison.shared)}" if comparison.shared else "since they share no suite"
    out.print(labelled(comparison.verdict, f"{plural(len(comparison.differences), 'difference')} {shared}"))
