from pathlib import Path
from typing import Annotated

import typer

from conformance.cli import options as o
from conformance.cli.output import finish


def replay(
    context: typer.Context,
    cases: Annotated[list[Path], typer.Argument(metavar="CASE...", help="Case files.")],
    subject: o.Subject = None,
    cap: o.Cap = None,
    k: o.K = None,
    timeout: o.Timeout = None,
    strict: o.Strict = None,
    out: o.Out = None,
    json: o.JsonFile = None,
    junit: o.Junit = None,
    html: o.Html = None,
    markdown: o.Markdown = None,
    verbose: o.Verbose = False,
) -> None:
    """Run saved cases again: still failing, or fixed."""
    from conformance.runner.replay import replay

    settings = o.settings_from(context)
    finish(replay(cases, settings), settings, verbose=verbose)
