"""Removing the reports of the last run before this one starts, so that they cannot pass for its own.

The command line is read here without Typer, which gives up on it at the first mistake.
"""

import os
import re
import stat
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from difflib import get_close_matches
from pathlib import Path

from conformance.cli import COMMANDS
from conformance.contracts.values import JsonObject
from conformance.engine.errors import UsageError
from conformance.reports import FORMATS
from conformance.runner.configfile import BadConfig
from conformance.runner.settings import find_config

# The commands that write the reports which the config file names.
_CONFIGURED = ("run", "replay", "shrink", "snapshot", "acceptance", "live", "embeddings")
_WITHOUT_REPORTS = ("init", "serve")
_STREAMS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/")
# What the start of a report of ours holds: JSON, JUnit, HTML, Markdown.
_REPORT = re.compile(
    rb'(?s)\{\s*"schemaVersion": \d+,\s*"verdict": "[A-Z_]+",.*?"(checks|reports|mutants)": \['
    rb'|<\?xml [^>]*>\s*<testsuites name="conformance '
    rb"|\s*<!doctype html>.*?<h1>[^\n]* Conformance (report|comparison)</h1>"
    rb"|## Conformance: [A-Z]+"
)
_START_BYTES = 2**16


@contextmanager
def without_old_reports(words: Sequence[str]) -> Iterator[None]:
    """A report that is written again gets the mode that the old one had."""
    modes = remove_old_reports(words)
    try:
        yield
    finally:
        for path, mode in modes.items():
            with suppress(OSError):
                path.chmod(mode)


def remove_old_reports(words: Sequence[str]) -> dict[Path, int]:
    """Gives the mode of each file that it removed."""
    command = next(iter(get_close_matches(words[0], COMMANDS, n=1)), None)
    if command in _WITHOUT_REPORTS:
        return {}
    flagged, others = _split(words)
    if command in ("report", "verify") and any(word.startswith(("/dev/stdin", *_STREAMS)) for word in others):
        return {}  # a pipe may be reading the very file
    targets = (_configured() if command in _CONFIGURED else {}) | flagged
    # Any other word may name an input, and the step's summary holds what other commands wrote.
    kept = [*others, os.environ.get("GITHUB_STEP_SUMMARY", "")]
    modes = {}
    for target in targets.values():
        if _is_report(target) and not any(_same_file(target, other) for other in kept):
            path = Path(target).resolve()
            with suppress(FileNotFoundError):  # another run may be at it too
                modes[path] = stat.S_IMODE(path.stat().st_mode)
                _remove(path)
    return modes


def _split(words: Sequence[str]) -> tuple[dict[str, str], list[str]]:
    """The file of each report's flag, and all other words and values."""
    others: list[str] = []
    flagged, rest = {}, iter(words)
    for word in rest:
        flag, equals, value = word.partition("=")
        if word == "--":
            others.extend(rest)
        elif flag.startswith("--") and flag[2:] in FORMATS:
            if (target := value if equals else next(rest, "")).strip():
                flagged[flag[2:]] = target
        else:
            others += [word, value]
    return flagged, others


def _configured() -> dict[str, str]:
    settings: JsonObject
    try:
        path, settings = find_config(Path.cwd())
    except BadConfig as error:
        path, settings = error.path, error.meant
    except (UsageError, OSError):  # the command itself will say so
        return {}
    if not path or not isinstance(settings, dict):
        return {}
    return {key: str(path.parent / value) for key in FORMATS if isinstance(value := settings.get(key), str)}


def _is_report(target: str) -> bool:
    with suppress(OSError, ValueError):
        if not target.startswith(_STREAMS) and Path(target).is_file():
            with Path(target).open("rb") as file:
                return bool(_REPORT.match(file.read(_START_BYTES)))
    return False


def _same_file(target: str, other: str) -> bool:
    try:
        return Path(target).samefile(other)
    except (OSError, ValueError):
        return False


def _remove(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError:
        try:
            os.truncate(path, 0)  # the folder may be read-only, and the file not
        except OSError as error:
            print(f"warning: {path} is an earlier run's, and cannot be removed: {error.strerror}", file=sys.stderr)
