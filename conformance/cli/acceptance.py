from pathlib import Path
from typing import Annotated

import typer

from conformance.cli import options as o
from conformance.cli.output import finish


def acceptance(
    context: typer.Context,
    subject: o.Subject = None,
    cap: o.Cap = None,
    assemble: Annotated[bool, typer.Option("--assemble", help="Start a real dsh, against a scripted model.")] = False,
    dsh: Annotated[str | None, typer.Option(metavar="PATH", help="The build. Default: the `dsh` extra's.")] = None,
    update: Annotated[bool, typer.Option("--update", help="With --assemble: keep the new transcript.")] = False,
    evidence: Annotated[Path | None, typer.Option(metavar="FILE", help="A recorded sample of your own.")] = None,
    timeout: o.Timeout = None,
    fixtures: o.Fixtures = None,
    snapshots: o.Snapshots = None,
    json: o.JsonFile = None,
    junit: o.Junit = None,
    html: o.Html = None,
    markdown: o.Markdown = None,
) -> None:
    """The learning release decision: ten gates, nine layers, no average."""
    from conformance.acceptance.decision import acceptance
    from conformance.engine.errors import UsageError
    from conformance.live.dsh import Dsh

    if (dsh or update) and not assemble:
        raise UsageError("--dsh and --update go with --assemble; `conformance snapshot --update` rewrites snapshots")
    settings = o.settings_from(context)
    report = acceptance(settings, dsh=Dsh.locate(dsh) if assemble else None, update=update, evidence=evidence)
    finish(report, settings, verbose=True)
