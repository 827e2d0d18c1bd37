"""Sees to a command's report files before the command starts, and before a mistake in its options can end it."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from typer.core import TyperGroup

from conformance.contracts.values import JsonObject
from conformance.engine.errors import UsageError
from conformance.engine.redaction import masked
from conformance.reports import FORMATS
from conformance.runner.configfile import BadConfig
from conformance.runner.loading import find_config
from conformance.runner.outputs import refuse_unsafe, remove_old_reports
from conformance.runner.settings import PATHS

# Any other option or argument may name an input.
_NO_INPUTS = ("suites", "tiers", "k", *FORMATS)


class Guarded(TyperGroup):
    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        command = self.commands.get(args[0], self.commands["run"])
        lenient = command.context_class(command, ctx, resilient_parsing=True, ignore_unknown_options=True)
        given, _, _ = command.make_parser(lenient).parse_args(args[1:])
        if "help" not in given:
            # The commands that test a subject and end in a report are those that read the config file.
            reads_config = {"subject", *FORMATS} <= {each.name for each in command.params}
            configured = _configured(given.get("config")) if reads_config else {}
            files = configured | given
            outputs = {name: files[name] for name in FORMATS if files.get(name, "").strip()}
            inputs = [word for name, value in files.items() if name not in _NO_INPUTS for word in _words(value)]
            modes = remove_old_reports(outputs.values(), inputs)
            ctx.call_on_close(lambda: _restore(modes))
            refuse_unsafe(outputs, inputs)
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except Exception as error:
            if isinstance(message := vars(error).get("message"), str):  # Typer's errors quote the command line
                vars(error)["message"] = masked(message)
            raise


def _words(value: object) -> list[str]:
    return [each for each in (value if isinstance(value, list | tuple) else [value]) if isinstance(each, str)]


def _configured(named: str | None) -> dict[str, Any]:
    settings: JsonObject
    try:
        path, settings = find_config(Path.cwd(), named)
    except BadConfig as error:
        path, settings = error.path, error.meant
    except (UsageError, OSError):  # the command itself will say so
        return {}
    if not path or not isinstance(settings, dict):
        return {}
    return {key: str(path.parent / value) for key in PATHS if isinstance(value := settings.get(key), str)}


def _restore(modes: dict[Path, int]) -> None:
    """A report that is written again gets the mode that the old one had."""
    for path, mode in modes.items():
        with suppress(OSError):
            path.chmod(mode)
