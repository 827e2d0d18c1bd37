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
    from conformance.runner.replay import owners, shrink

    project = o.project_from(given)
    [settings] = project.subjects if len(project.subjects) == 1 else project.of(owners(project, [case])).subjects
    finish(shrink(case, settings), settings, verbose=verbose)
