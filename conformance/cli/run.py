from typing import Annotated

import typer

from conformance.cli import options as o
from conformance.cli.output import finish, progress


def run(
    context: typer.Context,
    suites: o.Suites = None,
    subject: o.Subject = None,
    cap: o.Cap = None,
    k: o.K = None,
    profile: o.Profile = None,
    seed: o.Seed = None,
    budget: o.Budget = None,
    timeout: o.Timeout = None,
    jobs: o.Jobs = None,
    strict: o.Strict = None,
    corpus: o.Corpus = None,
    window: o.Window = None,
    fixtures: o.Fixtures = None,
    snapshots: o.Snapshots = None,
    baseline: o.Baseline = None,
    update_baseline: Annotated[bool, typer.Option("--update-baseline", help="Write what fails to it.")] = False,
    shard: o.Shard = None,
    out: o.Out = None,
    json: o.JsonFile = None,
    junit: o.Junit = None,
    html: o.Html = None,
    markdown: o.Markdown = None,
    verbose: o.Verbose = False,
) -> None:
    """Run fixed and generated cases, and compare snapshots."""
    from conformance.runner.run import run

    settings = o.settings_from(context)
    with progress() as watch:
        report = run(settings, watch, update_baseline=update_baseline)
    finish(report, settings, verbose=verbose)
