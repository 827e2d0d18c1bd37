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
    from conformance.runner.run import run

    settings = o.settings_from(given, suites)
    with progress() as watch:
        report = run(settings, watch, update_baseline=update_baseline)
    finish(report, settings, verbose=verbose)
