from typing import Annotated

import typer

from conformance.cli import options as o
from conformance.cli.output import finish, progress


@o.takes(*o.SUBJECT, "jobs", "strict", "corpus", "window", "fixtures", "snapshots", "baseline", *o.REPORTS)
def snapshot(
    given: o.Given,
    suites: o.Suites = None,
    update: Annotated[bool, typer.Option("--update", help="Rewrite the snapshots, for an intended change.")] = False,
    verbose: o.Verbose = False,
) -> None:
    from conformance.tiers.snapshot import snapshot

    settings = o.settings_from(given, suites)
    with progress() as watch:
        report = snapshot(settings, update=update, watch=watch)
    finish(report, settings, verbose=verbose)
