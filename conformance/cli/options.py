"""Options, the same wherever they apply. Each is None when it is not given, so that the config file can set it."""

from collections.abc import Callable, Mapping
from inspect import Parameter, signature
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

import typer

from conformance.engine.errors import UsageError
from conformance.reports import FORMATS

if TYPE_CHECKING:
    from conformance.runner.loading import Project
    from conformance.runner.settings import Settings

Command: TypeAlias = Callable[..., None]
# The values of a command's shared options, by their names in `Settings`.
Given: TypeAlias = Mapping[str, Any]

# Each setting's type, flags, placeholder and help.
_OPTIONS: Mapping[str, tuple[Any, str, str, str]] = {
    "subject": (
        str,
        "--subject",
        "SUBJECT",
        "py:FILE.py:NAME, cmd:COMMAND, a library, or a name in the config.",
    ),
    "config": (str, "--config", "FILE", "Default: the nearest conformance.toml, or pyproject.toml."),
    "cap": (list[str], "--cap", "KEY=VALUE", "Declare a capability. May be repeated."),
    "vary": (list[str], "--vary", "NAME=V1,V2", "Try these values of an option, the default first. May be repeated."),
    "timeout": (str, "--timeout", "TIME", "When a case counts as hung. Default: 10s."),
    "out": (str, "--out", "DIR", "Where failing cases go. Default: .conformance."),
    "k": (str, "-k", "TEXT", "Only checks whose id holds this; `or`, `and` and `not` combine."),
    "profile": (str, "--profile", "quick|ci|thorough", "How many cases to generate. Default: ci."),
    "seed": (str, "--seed", "N|random", "Default: 1 with a baseline or under CI, else random."),
    "budget": (str, "--budget", "TIME", "Work for this long, such as 30s, whatever the profile."),
    "jobs": (int, "--jobs", "N", "Worker processes. Default: one a core, at most 4."),
    "strict": (bool, "--strict/--no-strict", "", "A failed `should` check fails the run."),
    "corpus": (str, "--corpus", "DIR", "Your own text files, to judge or to lock."),
    "window": (list[str], "--window", "SIZE/OVERLAP", "For real files. Default: 512/64. May be repeated."),
    "fixtures": (str, "--fixtures", "DIR", "Read fixtures from this folder or checkout."),
    "snapshots": (str, "--snapshots", "DIR", "Where snapshots are kept. Default: snapshots."),
    "baseline": (str, "--baseline", "FILE", "Known failures, which do not fail the run."),
    "shard": (str, "--shard", "I/N", "Run the Ith of N shares of the subjects' suites."),
    "json": (str, "--json", "FILE", "Write the report as JSON."),
    "junit": (str, "--junit", "FILE", "Write the report as JUnit XML."),
    "html": (str, "--html", "FILE", "Write the report as one HTML page."),
    "markdown": (str, "--markdown", "FILE", "Write a summary in Markdown."),
}
# For every command that calls a subject, and for every one that ends in a report.
SUBJECT = ("subject", "config", "cap", "vary", "timeout", "out")
REPORTS = FORMATS

Suites = Annotated[list[str] | None, typer.Argument(metavar="SUITE", help="Default: all that the subject serves.")]
Verbose = Annotated[bool, typer.Option("--verbose", "-v", help="Show every check and finding in full.")]


def takes(*names: str) -> Callable[[Command], Command]:
    """Give a command these shared options, after its own. It gets their values as its first argument."""

    def decorate(command: Command) -> Command:
        def run(**values: Any) -> None:
            from conformance.runner.settings import refuse_blank

            refuse_blank(values, _flag)
            command({name: values.pop(name) for name in names}, **values)

        parameters = [*list(signature(command).parameters.values())[1:], *map(_parameter, names)]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        run.__dict__["__signature__"] = signature(command).replace(parameters=parameters)
        return run

    return decorate


def settings_from(given: Given) -> "Settings":
    from conformance.runner.loading import load_settings

    return load_settings(given)


def project_from(given: Given, suites: list[str] | None = None) -> "Project":
    from conformance.runner.loading import load_project

    for word in suites or ():
        if ":" in word or word.endswith(".py"):
            raise UsageError(f'there is no suite "{word}"; name what to test with --subject')
    return load_project({**given, "suites": suites})


def _flag(name: str) -> str:
    return {"k": "-k", "suites": "SUITE", "tiers": "TIER"}.get(name, f"--{name.replace('_', '-')}")


def _parameter(name: str) -> Parameter:
    kind, flags, metavar, words = _OPTIONS[name]
    option = typer.Option(None, flags, metavar=metavar, help=words, show_default=False)
    return Parameter(name, Parameter.KEYWORD_ONLY, default=option, annotation=kind | None)
