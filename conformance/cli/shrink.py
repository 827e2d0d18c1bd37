from pathlib import Path
from typing import Annotated

import typer

from conformance.cli import options as o
from conformance.cli.output import finish


def shrink(
    context: typer.Context,
    case: Annotated[Path, typer.Argument(metavar="CASE", help="A case file, or a text file that a chunker fails on.")],
    subject: o.Subject = None,
    cap: o.Cap = None,
    k: o.K = None,
    window: o.Window = None,
    budget: o.Budget = None,
    timeout: o.Timeout = None,
    strict: o.Strict = None,
    out: o.Out = None,
    json: o.JsonFile = None,
    junit: o.Junit = None,
    html: o.Html = None,
    markdown: o.Markdown = None,
) -> None:
    """Reduce a failing case, and write its bug report."""
    from conformance.runner.replay import shrink

    settings = o.settings_from(context)
    finish(shrink(case, settings), settings)
