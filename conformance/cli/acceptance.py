from pathlib import Path
from typing import Annotated

import typer

from conformance.cli import options as o
from conformance.cli.output import finish
from conformance.engine.errors import UsageError


@o.takes(*o.SUBJECT, "fixtures", "snapshots", *o.REPORTS)
def acceptance(
    given: o.Given,
    assemble: Annotated[bool, typer.Option("--assemble", help="Start a real dsh, against a scripted model.")] = False,
    dsh: Annotated[str | None, typer.Option(metavar="PATH", help="The build. Default: the `dsh` extra's.")] = None,
    update: Annotated[bool, typer.Option("--update", help="With --assemble: keep the new transcript.")] = False,
    evidence: Annotated[Path | None, typer.Option(metavar="FILE", help="A recorded sample of your own.")] = None,
    plugin: Annotated[
        Path | None, typer.Option(metavar="PATH", help="With --assemble: mount your dsh plugin, not the kit's.")
    ] = None,
) -> None:
    from conformance.tiers.dsh.acceptance.decision import acceptance
    from conformance.tiers.dsh.harness.build import Dsh

    if (dsh or update) and not assemble:
        raise UsageError("--dsh and --update go with --assemble; `conformance snapshot --update` rewrites snapshots")
    if plugin and not assemble:
        raise UsageError("--plugin goes with --assemble; only a real dsh can mount it")
    if plugin and not plugin.is_file():
        raise UsageError(f"--plugin {plugin}: not a file; name the module that exports `apply`, such as lib/index.js")
    settings = o.settings_from(given)
    build, module = Dsh.locate(dsh) if assemble else None, plugin.resolve() if plugin else None
    report = acceptance(settings, dsh=build, update=update, evidence=evidence, plugin=module)
    finish(report, settings, verbose=True)
