"""The subcommands as one Typer app. Each is a function with the name of its file here."""

from importlib import import_module

import typer

from conformance.cli import COMMANDS
from conformance.cli.guard import Guarded

app = typer.Typer(
    cls=Guarded,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)
for name, summary in COMMANDS.items():
    file = "listing" if name == "list" else name  # a submodule named `list` would hide the builtin from its package
    app.command(name, help=summary)(getattr(import_module(f"conformance.cli.{file}"), file))
