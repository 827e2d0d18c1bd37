"""The `conformance` command. Each subcommand is a file, and imports the heavy parts only when it runs."""

import io
import os
import sys

from conformance import __version__

COMMANDS = {
    "run": "Run fixed and generated cases, and compare snapshots.",
    "replay": "Run saved cases again: still failing, or fixed.",
    "shrink": "Reduce a failing case, and write its bug report.",
    "snapshot": "Compare the fixed cases with their snapshots.",
    "acceptance": "The learning release decision: ten gates and nine layers.",
    "live": "Replay recorded model samples, or record a new one.",
    "embeddings": "Run retrieval with real embedding models.",
    "verify": "Validate a fixture, or recompute a report or evidence file.",
    "report": "Merge one subject's reports, or compare different subjects.",
    "list": "Show the checks with their rules.",
    "init": "Write a config and a CI workflow, for your subject or for a starter adapter.",
    "serve": "Put a Python subject on stdio, for --subject cmd:...",
    "mutants": "Show that every check catches the mutants made for it.",
}
_OVERVIEW = """\
Usage: conformance COMMAND [OPTIONS]

  Test the code that decides what an AI agent gets to see. The suites are chunking, documents,
  ingestion, vectors, memory, history, trimming, retrieval, digest, pool and learning.
  Start with: conformance run --subject py:FILE.py:NAME

Commands, each with its own --help:
{}

Options:
  --version  Show the version.
  --help     Show this message and exit.

Exit status: 0 pass, 1 a failure, 2 bad usage or input, 3 something is unproven."""


def main() -> None:
    # Importing Typer would take most of the time of these two.
    match sys.argv[1:]:
        case [] | ["--help" | "-h", *_]:
            print(_OVERVIEW.format("\n".join(f"  {name:<12}{summary}" for name, summary in COMMANDS.items())))
            sys.exit(0 if sys.argv[1:] else 2)
        case ["--version", *_]:
            print(f"conformance-kit {__version__}")
        case _:
            import signal
            from contextlib import nullcontext

            from conformance.engine.importing import seldom_collected

            signal.signal(signal.SIGTERM, signal.default_int_handler)
            if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
                signal.signal(signal.SIGHUP, signal.default_int_handler)
            try:
                # Only `serve` runs a subject in this process.
                with nullcontext() if sys.argv[1] == "serve" else seldom_collected():
                    _dispatch()
            except KeyboardInterrupt:  # before there is anything to report
                sys.exit(130)


def _dispatch() -> None:
    from conformance.cli.app import app
    from conformance.engine.errors import UsageError, disk_is_full

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="conformance")
    except UsageError as error:
        from conformance.engine.display import visible

        print("error:", "\n".join(map(visible, str(error).split("\n"))), file=sys.stderr)
        sys.exit(2)
    except Exception as error:
        if full := disk_is_full(error):
            _end_on_full_disk(full)
        import traceback

        from conformance.engine.redaction import masked

        print(masked(traceback.format_exc()), end="", file=sys.stderr)
        print("error: this is a fault in conformance-kit, not in the subject; please report it", file=sys.stderr)
        sys.exit(3)


def _end_on_full_disk(message: str) -> None:
    """Either stream may lead to that disk, and Python ends with status 120 if it cannot flush one."""
    for stream, text in ((sys.stdout, ""), (sys.stderr, f"error: {message}\n")):
        try:
            print(text, end="", file=stream, flush=True)
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(2)
