"""Naming files without giving away where this machine keeps them."""

# `os.path` answers for a name that is too long or forbidden, where `Path` raises.
# ruff: noqa: PTH110, PTH111, PTH112, PTH113

import os
import re
import shutil
import sysconfig
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

_NAME = r"""[^\s/\\'"`:;,=|&<>()\[\]{}…]+"""
_START = r"(?:(?<![\w.~/\\*<>})\]…$-])|(?<=file://)|(?<=\\[nt]))"

_PROGRAM = r"""cmd:(?:(?:\S*/)?env +(?:(?!PATH=)\w+=\S* +)*)?['"]?"""


def relative(path: str | Path, start: str | Path = "") -> str:
    """The path as it opens from `start`, or from where the command runs."""
    if Path(path).is_absolute():
        with suppress(ValueError):  # on another drive
            folder, name = os.path.split(path)
            # The last name is kept, since a virtual environment's `python` is a link.
            path = os.path.relpath(Path(os.path.realpath(folder), name), os.path.realpath(start))
    return os.fspath(path).replace(os.sep, "/")


def portable(command: str, start: str | Path = "") -> str:
    """A subject's name without absolute paths. It runs as before from `start`."""

    def respell(path: str) -> str:
        if f"://{path}" in command or not os.path.exists(path):
            return path
        if shutil.which(name := Path(path).name) == path and re.match(_PROGRAM + re.escape(path), command):
            return name
        near = relative(path, start)
        return f"./{near}" if "/" not in near and os.path.isfile(path) and os.access(path, os.X_OK) else near

    return _replaced(command, respell)


def without_machine_paths(text: str, given: Callable[[], str]) -> str:
    """For reading only. A path that `given` holds is a case's, and stays."""
    return _replaced(text, lambda path: path if path in given() else _shortened(Path(path)) or path)


def _replaced(text: str, change: Callable[[str], str]) -> str:
    if os.sep not in text:
        return text
    # These two may hold spaces, which end any other path.
    own = [re.escape(folder) for folder in (str(Path.cwd()), os.path.expanduser("~")) if Path(folder).name]
    first = "|".join([*(rf"{folder}(?![\w-])" for folder in own), rf"(?:\b[A-Z]:\\+|/){_NAME}"])
    return re.sub(rf"{_START}(?:{first})(?:(?:/|(?<!\\)\\+(?![nt])){_NAME})*", lambda match: change(match[0]), text)


def _shortened(path: Path) -> str | None:
    here, home = Path.cwd(), Path(os.path.expanduser("~"))
    if (len(path.parts) < 3 and path not in (here, home)) or not os.path.isdir(Path(*path.parts[:2])):
        return None  # such as a URL's path
    if path.parent == Path("/dev"):
        return None
    packages = [sysconfig.get_path("purelib"), sysconfig.get_path("stdlib")]
    places = {Path(tempfile.gettempdir()): "$TMPDIR/", home: "~/", Path(__file__).parents[1]: "conformance/"}
    places |= {Path(folder): "" for folder in packages} | {here.parent: "../", here: ""}
    for folder in sorted(places, key=lambda each: -len(each.parts)):
        if folder.name and path.is_relative_to(folder):
            return Path(places[folder], path.relative_to(folder)).as_posix()
    return f"…/{path.name}"
