"""Finding the config file, and refusing settings that stand where they would be ignored."""

import os
import re
import tomllib
from collections.abc import Collection, Iterator
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

from conformance.contracts.values import Json, JsonObject
from conformance.engine.errors import UsageError, folded
from conformance.engine.files import read_bytes, read_text

_OURS = ("conformance", "conformancekit")
_TOML_FILE = re.compile(r"(?i)(.+)\.to?ml(?:\.txt)?")


class BadConfig(UsageError):
    """`meant` is what can be made out of the file's settings."""

    def __init__(self, path: Path, cause: str, meant: JsonObject) -> None:
        super().__init__(f"{path}: {cause}")
        self.path, self.meant = path, meant


class Misplaced(BadConfig):
    """Settings under a wrong heading, or in a file of a wrong name."""


def nearest_config(start: Path, keys: Collection[str]) -> tuple[Path | None, JsonObject]:
    """`keys` are the names of the settings, by which a misspelt table of ours is told from another tool's."""
    for folder in (start, *start.parents):
        for name in ("conformance.toml", "pyproject.toml"):
            if (path := folder / name).exists() and (section := _section(path, keys)) is not None:
                return path, section
        _refuse_misnamed(folder, keys)
        if (folder / ".git").exists():
            break
    return None, {}


def named_config(path: Path, keys: Collection[str]) -> tuple[Path, JsonObject]:
    if (section := _section(path, keys)) is None:
        raise BadConfig(path, "it has no [tool.conformance] table", {})
    return Path(os.path.normpath(path)), section


def _section(path: Path, keys: Collection[str]) -> JsonObject | None:
    document, own = _document(path), path.name != "pyproject.toml"
    section: JsonObject | None = None
    for heading, table in _tables(document):
        if heading == ("tool", "conformance"):
            section = table
        elif _is_ours(heading[-1].removeprefix("tool."), table, keys):
            written = ".".join(f'"{part}"' if "." in part else part for part in heading)
            way_out = "remove that heading" if own else "name the table [tool.conformance]"
            raise Misplaced(path, f"settings under [{written}] are not read; {way_out}", table)
    if own and section is None:
        section = document
    elif own and (stray := next((key for key in document if key in keys), None)):
        cause = f'"{stray}" is outside [tool.conformance], so it is not read; move it there'
        raise BadConfig(path, cause, document | (section if isinstance(section, dict) else {}))
    return section


def _document(path: Path) -> JsonObject:
    try:
        return tomllib.loads(read_text(path))
    except UsageError as error:
        raise BadConfig(path, str(error).removeprefix(f"{path}: "), _sound_lines(path)) from None
    except (ValueError, RecursionError) as error:
        raise BadConfig(path, f"not valid TOML: {error}", _sound_lines(path)) from None


def _sound_lines(path: Path) -> JsonObject:
    """The settings of a broken file, from those of its lines that are valid by themselves."""
    found: JsonObject = {}
    ours = path.name != "pyproject.toml"
    with suppress(UsageError):
        for line in read_bytes(path).decode(errors="ignore").replace("\0", "").lstrip("\ufeff").splitlines():
            if line.lstrip().startswith("["):
                ours = "conformance" in line
            elif ours:
                with suppress(ValueError, RecursionError):
                    found = tomllib.loads(line) | found
    return found


def _tables(document: JsonObject) -> Iterator[tuple[tuple[str, ...], Json]]:
    for name, value in document.items():
        yield (name,), value
        if isinstance(value, dict) and get_close_matches(folded(name), ["tool"], cutoff=0.75):
            yield from (((name, inner), table) for inner, table in value.items())


def _is_ours(name: str, table: Json, keys: Collection[str]) -> bool:
    """A name that is only near ours may be another tool's, so there most of the keys must be settings too."""
    if not isinstance(table, dict) or not _is_near(name):
        return False
    return _letters(name) in _OURS or 2 * sum(key in keys for key in table) > len(table)


def _is_near(name: str) -> bool:
    letters = _letters(name)
    return bool(get_close_matches(letters, [ours for ours in _OURS if abs(len(ours) - len(letters)) <= 2], cutoff=0.8))


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", folded(name))


def _refuse_misnamed(folder: Path, keys: Collection[str]) -> None:
    paths: list[Path] = []
    with suppress(OSError):
        paths = sorted(folder.iterdir())
    for path in paths:
        if not (match := _TOML_FILE.fullmatch(path.name)) or not _is_near(match[1]) or not path.is_file():
            continue
        try:
            document = _document(path)
        except BadConfig as error:
            document = error.meant
        table = next((table for heading, table in _tables(document) if _is_ours(heading[-1], table, keys)), document)
        if _is_ours(match[1], table, keys):
            raise Misplaced(path, "a file of this name is not read; rename it to conformance.toml", table)
