from typing import Annotated

import typer

from conformance.cli import options as o
from conformance.cli.output import finish


def snapshot(
    context: typer.Context,
    suites: o.Suites = None,
    update: Annotated[bool, typer.Option("--update", help="Rewrite the snapshots, for an intended change.")] = False,
    subject: o.Subject = None,
    cap: o.Cap = None,
    timeout: o.Timeout = None,
    jobs: o.Jobs = None,
    fixtures: o.Fixtures = None,
    snapshots: o.Snapshots = None,
    baseline: o.Baseline = None,
    out: o.Out = None,
    json: o.JsonFile = None,
    junit: o.Junit = None,
    html: o.Html = None,
    markdown: o.Markdown = None,
) -> None:
    """Compare the fixed cases with their snapshots."""
    from conformance.acceptance.snapshots import snapshot

    settings = o.settings_from(context)
    finish(snapshot(settings, update=update), settings)
