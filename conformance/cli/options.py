"""Options, the same wherever they apply. Each is None when it is not given, so that the config file can set it."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from conformance.runner.settings import Settings


def _option(flags: str, metavar: str, help: str) -> Any:
    return typer.Option(*flags.split(), metavar=metavar, help=help, show_default=False)


Suites = Annotated[list[str] | None, typer.Argument(metavar="[SUITE]...", help="Default: all that the subject serves.")]
Subject = Annotated[
    str | None,
    _option("--subject", "SUBJECT", "What to test: py:FILE.py:NAME, cmd:COMMAND, a library's name, or reference."),
]
Cap = Annotated[list[str] | None, _option("--cap", "KEY=VALUE", "Declare a capability. May be repeated.")]
K = Annotated[str | None, _option("-k", "TEXT", "Only checks whose id holds this; `or`, `and` and `not` combine.")]
Profile = Annotated[str | None, _option("--profile", "quick|ci|thorough", "How many cases to generate. Default: ci.")]
Seed = Annotated[int | None, _option("--seed", "N", "Default: a random one, which the report shows.")]
Budget = Annotated[str | None, _option("--budget", "TIME", "Work for this long, such as 30s, whatever the profile.")]
Timeout = Annotated[str | None, _option("--timeout", "TIME", "When a case counts as hung. Default: 10s.")]
Jobs = Annotated[int | None, _option("--jobs", "N", "Worker processes. Default: one a core, at most 4.")]
Strict = Annotated[bool | None, _option("--strict/--no-strict", "", "A failed `should` check fails the run.")]
Corpus = Annotated[str | None, _option("--corpus", "DIR", "Also chunk and judge each text file in this folder.")]
Window = Annotated[
    list[str] | None, _option("--window", "SIZE/OVERLAP", "For real files. Default: 512/64. May be repeated.")
]
Fixtures = Annotated[str | None, _option("--fixtures", "DIR", "Read fixtures from this folder or checkout.")]
Baseline = Annotated[str | None, _option("--baseline", "FILE", "Known failures, which do not fail the run.")]
Shard = Annotated[str | None, _option("--shard", "I/N", "Run the Ith of N shares of the suites.")]
Snapshots = Annotated[str | None, _option("--snapshots", "DIR", "Where snapshots are kept. Default: snapshots.")]
Out = Annotated[str | None, _option("--out", "DIR", "Where failing cases go. Default: .conformance.")]
JsonFile = Annotated[str | None, _option("--json", "FILE", "Write the report as JSON.")]
Junit = Annotated[str | None, _option("--junit", "FILE", "Write the report as JUnit XML.")]
Html = Annotated[str | None, _option("--html", "FILE", "Write the report as one HTML page.")]
Markdown = Annotated[str | None, _option("--markdown", "FILE", "Write a summary in Markdown.")]
Verbose = Annotated[bool, _option("--verbose -v", "", "Show every check, not only those that need attention.")]


def settings_from(context: typer.Context) -> "Settings":
    from conformance.runner.settings import Settings, load_settings

    return load_settings({key: value for key, value in context.params.items() if key in Settings.__struct_fields__})
