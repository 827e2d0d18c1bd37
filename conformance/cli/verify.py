from pathlib import Path
from typing import Annotated

import typer

from conformance.cli import options as o
from conformance.cli.output import finish


@o.takes(*o.REPORTS)
def verify(
    given: o.Given,
    files: Annotated[list[Path], typer.Argument(metavar="FILE", help="Fixtures, reports or evidence.")],
) -> None:
    from conformance.runner.settings import Settings
    from conformance.tiers.verify import verify

    finish(verify(files), Settings(**given), verbose=True)
