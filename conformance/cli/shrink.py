from pathlib import Path
from typing import Annotated

import typer

from conformance.cli import options as o
from conformance.cli.output import finish


@o.takes(*o.SUBJECT, "k", "window", "budget", "strict", *o.REPORTS)
def shrink(
    given: o.Given,
    case: Annotated[Path, typer.Argument(metavar="CASE", help="A case file, or a text file that a chunker fails on.")],
    verbose: o.Verbose = False,
) -> None:
    from conformance.runner.replay import shrink

    settings = o.settings_from(given)
    finish(shrink(case, settings), settings, verbose=verbose)
