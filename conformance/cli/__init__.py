"""The `conformance` command. Each subcommand is a file, and imports the heavy parts only when it runs."""

import io
import signal
import sys
from typing import Annotated

import typer

from conformance import __version__
from conformance.cli import (
    acceptance,
    embeddings,
    init,
    listing,
    live,
    mutants,
    replay,
    report,
    run,
    serve,
    shrink,
    snapshot,
    verify,
)
from conformance.engine.errors import UsageError

app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
app.command()(run.run)
app.command()(replay.replay)
app.command()(shrink.shrink)
app.command()(snapshot.snapshot)
app.command()(acceptance.acceptance)
app.command()(live.live)
app.command()(embeddings.embeddings)
app.command()(verify.verify)
app.command()(report.report)
app.command("list")(listing.list_checks)
app.command()(init.init)
app.command()(serve.serve)
app.command()(mutants.mutants)


def _version(asked: bool) -> None:
    if asked:
        print(f"conformance-kit {__version__}")
        raise typer.Exit


@app.callback()
def conformance(
    version: Annotated[bool, typer.Option("--version", callback=_version, help="Show the version.")] = False,
) -> None:
    """Test a chunker, a retrieval engine or a scoped memory against its contract.

    Exit status: 0 pass, 1 a failure, 2 bad usage or input, 3 something is unproven.
    """


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="conformance")
    except UsageError as error:
        from conformance.engine.display import visible

        print("error:", "\n".join(map(visible, str(error).split("\n"))), file=sys.stderr)
        sys.exit(2)
    except Exception:
        import traceback

        traceback.print_exc()
        print("error: this is a fault in conformance-kit, not in the subject; please report it", file=sys.stderr)
        sys.exit(3)
