"""Whether a project's config asks for the checks. Every pytest run comes here, so most must not import the kit."""

import re
from contextlib import suppress
from pathlib import Path

# What a file must hold if it sets `pytest`. Only then is it parsed, by the command's own reader.
_SIGNS = {
    "conformance.toml": re.compile(rb"pytest"),
    "pyproject.toml": re.compile(rb"(?s)conformance.*pytest\W?\s*="),
}


def config_to_collect(start: Path, *, asked: bool) -> Path | None:
    """The config file that stands for a test file: with `pytest = true` in it, or if `--conformance` asks."""
    if not (sign := _nearest_sign(start)) and not asked:
        return None
    from conformance.engine.errors import UsageError
    from conformance.runner.settings import find_config

    try:
        path, section = find_config(start)
    except UsageError:  # a typo must not switch the checks off; collecting them will explain it
        return sign or start / "conformance.toml"
    if asked or (isinstance(section, dict) and section.get("pytest")):
        return path or start / "conformance.toml"
    return None


def _nearest_sign(start: Path) -> Path | None:
    for folder in (start, *start.parents):
        for name, sign in _SIGNS.items():
            with suppress(OSError):
                if sign.search((folder / name).read_bytes().replace(b"\0", b"")):  # UTF-16 too
                    return folder / name
    return None
