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
    from conformance.runner.project import for_each
    from conformance.tiers.snapshot import snapshot

    project = o.project_from(given, suites).unsharded()
    with progress() as watch:
        report = for_each(project, lambda each: snapshot(each, update=update, watch=watch))
    finish(report, project.whole, verbose=verbose)
