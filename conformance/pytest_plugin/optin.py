"""Whether a project's config asks for the checks. Every pytest run comes here, so most must not import the kit."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

# What a file must hold if it sets `pytest`. Only then is it parsed, by the command's own reader.
_SWITCHED_ON = rb"pytest\W?\s*=\s*true"
_SIGNS = {
    "conformance.toml": re.compile(rb"pytest"),
    "pyproject.toml": re.compile(rb"(?s)conformance.*pytest\W?\s*=|" + _SWITCHED_ON),
}
# Any other TOML file may be ours under a wrong name.
_TOML_FILE = re.compile(r"(?i)\.to?ml(\.txt)?$")


def configs_to_collect(root: Path, named: Iterable[Path], *, asked: bool) -> dict[Path, dict[str, object]]:
    """The root's, and that of each path on the command line which has its own. Each with settings for `checks()`."""
    first, found = config_to_collect(root, asked=asked), dict[Path, dict[str, object]]()
    paths = (Path(os.path.normpath(each)) for each in named)
    for folder in dict.fromkeys(each if each.is_dir() else each.parent for each in paths):
        path = config_to_collect(folder, asked=asked) if folder != root else None
        if path and path != first and path.is_file():
            found[path] = {"config": os.path.relpath(path, root)}
    # Without any config, `--conformance` tests the reference.
    return ({first: {}} if first and (first.exists() or not found) else {}) | found


def config_to_collect(start: Path, *, asked: bool) -> Path | None:
    """The config file that stands for a test file: with `pytest = true` in it, or if `--conformance` asks."""
    if not (sign := _nearest_sign(start)) and not asked:
        return None
    from conformance.engine.errors import UsageError
    from conformance.runner.configfile import Misplaced
    from conformance.runner.loading import find_config

    try:
        path, section = find_config(start)
    except Misplaced as error:
        return error.path if asked or error.meant.get("pytest") else None
    except UsageError:  # a typo must not switch the checks off; collecting them will explain it
        return sign or start / "conformance.toml"
    hidden = path and section == {} and sign and sign.parent == path.parent and sign != path  # by an empty file
    if asked or hidden or (isinstance(section, dict) and section.get("pytest")):
        return path or start / "conformance.toml"
    return None


def _nearest_sign(start: Path) -> Path | None:
    for folder in (start, *start.parents):
        others: list[str] = []
        with suppress(OSError):
            others = sorted(path.name for path in folder.iterdir() if _TOML_FILE.search(path.name))
        for name in dict.fromkeys([*_SIGNS, *others]):
            path, sign = folder / name, _SIGNS.get(name, _SWITCHED_ON)
            with suppress(OSError):
                if path.is_file() and re.search(sign, path.read_bytes().replace(b"\0", b"")):  # UTF-16 too
                    return path
    return None
