"""The files that a command is to write. None may cost the user a file, and no old one may pass for this run's."""

# `os.path` answers for a name that is too long or forbidden, where `Path` raises.
# ruff: noqa: PTH110, PTH113

import os
import re
import stat
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from conformance.engine.errors import UsageError

_STREAMS = ("/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/")
# What the start of a report of ours holds: JSON, JUnit, HTML, Markdown.
_REPORT = re.compile(
    rb'(?s)\{\s*"schemaVersion": \d+,\s*("checks|"verdict": "[A-Z_]+",.*?"(checks|reports|mutants))": \['
    rb'|<\?xml [^>]*>\s*<testsuites name="conformance '
    rb"|\s*<!doctype html>.*?<h1>[^\n]* Conformance (report|comparison)</h1>"
    rb"|## Conformance: [A-Z]+"
)
_START_BYTES = 2**16


def refuse_unsafe(outputs: Mapping[str, str], inputs: Iterable[str]) -> None:
    """`outputs` gives the file of each format."""
    taken = dict.fromkeys(inputs, "an input of this command")
    for name, target in outputs.items():
        if os.path.exists(target) and not os.path.isfile(target):
            continue  # a pipe or a device loses nothing
        if other := next((path for path in taken if _same_file(target, path)), None):
            raise UsageError(f"--{name} {target} would replace {other}, which is {taken[other]}; name another file")
        added_to = name == "markdown" and is_step_summary(target)
        if os.path.isfile(target) and Path(target).stat().st_size and not added_to and not _is_report(target):
            raise UsageError(
                f"--{name} {target} would replace a file that is no report of conformance-kit; "
                "name another file, or remove that one"
            )
        taken[target] = f"the file of --{name}"


def remove_old_reports(outputs: Iterable[str], inputs: list[str]) -> dict[Path, int]:
    """Gives the mode of each file that it removed."""
    modes: dict[Path, int] = {}
    if any(path.startswith(_STREAMS) for path in inputs):
        return modes  # a pipe may be reading the very file
    for target in outputs:
        kept = target.startswith(_STREAMS) or is_step_summary(target) or any(_same_file(target, x) for x in inputs)
        if not kept and _is_report(target):
            path = Path(target).resolve()
            with suppress(FileNotFoundError):  # another run may be at it too
                modes[path] = stat.S_IMODE(path.stat().st_mode)
                _remove(path)
    return modes


def is_step_summary(target: str) -> bool:
    """Every command of a GitHub step shares the step's summary, so that file is added to and not replaced."""
    return bool(shared := os.environ.get("GITHUB_STEP_SUMMARY", "")) and _same_file(target, shared)


def _is_report(target: str) -> bool:
    with suppress(OSError):
        if os.path.isfile(target):
            with Path(target).open("rb") as file:
                return bool(_REPORT.match(file.read(_START_BYTES)))
    return False


def _same_file(one: str, other: str) -> bool:
    """Neither need exist yet."""
    with suppress(OSError, ValueError):
        return os.path.realpath(one) == os.path.realpath(other) or Path(one).samefile(other)
    return False


def _remove(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError:
        try:
            os.truncate(path, 0)  # the folder may be read-only, and the file not
        except OSError as error:
            raise UsageError(f"{path} is an earlier run's report, and cannot be removed: {error.strerror}") from None
