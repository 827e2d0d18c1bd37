from pathlib import Path
from typing import Annotated

import typer

from conformance.cli import options as o
from conformance.cli.output import finish


@o.takes(*o.SUBJECT, "k", "strict", *o.REPORTS)
def replay(
    given: o.Given,
    cases: Annotated[list[Path], typer.Argument(metavar="CASE", help="Case files.")],
    verbose: o.Verbose = False,
) -> None:
    from conformance.runner.replay import replay

    settings = o.settings_from(given)
    finish(replay(cases, settings), settings, verbose=verbose)
