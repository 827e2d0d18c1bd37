from pathlib import Path
from typing import Annotated

import typer

from conformance.cli import options as o
from conformance.cli.output import finish


def verify(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Fixtures, reports or evidence.")],
    json: o.JsonFile = None,
    html: o.Html = None,
    markdown: o.Markdown = None,
) -> None:
    """Validate a fixture, or recompute a report or evidence file."""
    from conformance.runner.settings import Settings
    from conformance.verify import verify

    finish(verify(files), Settings(json=json, html=html, markdown=markdown), verbose=True)
