from pathlib import Path
from typing import Annotated

import typer

from conformance.cli import options as o
from conformance.cli.output import finish


@o.takes(*o.SUBJECT, "k", "strict", *o.REPORTS)
def replay(
    given: o.Given,
    cases: Annotated[list[Path] | None, typer.Argument(metavar="CASE", help="Default: all cases under --out.")] = None,
    verbose: o.Verbose = False,
) -> None:
    from conformance.runner.replay import replay

    settings = o.settings_from(given)
    finish(replay(cases or (), settings, subject_named=given["subject"] is not None), settings, verbose=verbose)
