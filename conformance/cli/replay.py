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
    from conformance.runner.project import for_each
    from conformance.runner.replay import owners, replay

    project, named = o.project_from(given).unsharded(), given["subject"] is not None
    if len(project.subjects) == 1:
        report = replay(cases or (), project.subjects[0], subject_named=named)
    else:
        own = owners(project, cases or ())
        report = for_each(project.of(own), lambda each: replay(own[each.subject_name], each))
    finish(report, project.whole, verbose=verbose)
