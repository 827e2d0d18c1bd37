from pathlib import Path
from typing import Annotated

import typer

from conformance.cli import options as o
from conformance.cli.output import finish
from conformance.engine.errors import UsageError


@o.takes(*o.REPORTS)
def report(
    given: o.Given,
    files: Annotated[list[Path], typer.Argument(metavar="FILE", help="JSON reports, or logs with WSR_*= records.")],
    verbose: o.Verbose = False,
) -> None:
    from conformance.engine.redaction import redacted
    from conformance.engine.results import exit_status
    from conformance.reports.comparison import print_comparison
    from conformance.reports.merge import compare, merge_all, read_reports
    from conformance.runner.saving import save_reports
    from conformance.runner.settings import Settings
    from conformance.tiers.a3s.logs import read_records

    found = ([record.report() for record in read_records(path)] or read_reports(path) for path in files)
    reports = merge_all([redacted(report) for each in found for report in each])
    settings = Settings(**given)
    if len(reports) == 1:
        finish(reports[0], settings, verbose=verbose, stored=True)
    if settings.junit:
        raise UsageError("--junit holds one subject's report, and these files have several")
    comparison = compare(reports)
    try:
        save_reports(comparison, settings)
    finally:
        print_comparison(comparison, verbose=verbose)
    raise typer.Exit(exit_status(comparison.verdict))
