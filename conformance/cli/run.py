from typing import Annotated

import typer

from conformance.cli import options as o
from conformance.cli.output import finish, progress

_SEARCH = ("k", "profile", "seed", "budget", "jobs", "strict", "corpus", "window", "shard")


@o.takes(*o.SUBJECT, *_SEARCH, "fixtures", "snapshots", "baseline", *o.REPORTS)
def run(
    given: o.Given,
    suites: o.Suites = None,
    update_baseline: Annotated[bool, typer.Option("--update-baseline", help="Write what fails to --baseline.")] = False,
    verbose: o.Verbose = False,
) -> None:
    from conformance.runner.project import for_each
    from conformance.runner.run import run

    project = o.project_from(given, suites)
    # Among several subjects, those without a baseline just run.
    some = any(each.baseline for each in project.subjects)
    with progress() as watch:
        report = for_each(
            project, lambda each: run(each, watch, update_baseline=update_baseline and bool(each.baseline or not some))
        )
    finish(report, project.whole, verbose=verbose)
