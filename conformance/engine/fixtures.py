"""Finding fixtures by what they hold, in a folder of them or in a checkout."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from conformance.contracts.values import JsonObject
from conformance.engine.errors import UsageError
from conformance.engine.files import read_json, shipped

_DEPTH = 3
_NOT_ENTERED = {"node_modules", "target", "snapshots"}


def find_fixtures(
    folder: Path | None, what: str, is_one: Callable[[JsonObject], bool], *, required: bool = True
) -> list[Path]:
    """The files of one kind in the user's folder, or else among the kit's own."""
    folder = folder or shipped("fixtures")
    if not folder.is_dir():
        raise UsageError(f"--fixtures {folder}: no such folder")
    found: list[Path] = []
    broken: list[tuple[Path, UsageError]] = []
    for path in _json_files(folder):
        try:
            data = read_json(path)
        except UsageError as error:
            broken.append((path, error))
            continue
        if isinstance(data, dict) and is_one(data):
            found.append(path)
    # A checkout may hold JSON with comments. But a broken file beside the fixtures is likely one of them.
    for path, problem in broken:
        if (required and not found) or path.parent in {other.parent for other in found}:
            raise problem
    if required and not found:
        raise UsageError(f"--fixtures {folder}: it holds no {what}")
    return found


def _json_files(root: Path) -> Iterator[Path]:
    for folder, folders, names in os.walk(root):
        deep = len(Path(folder).relative_to(root).parts) >= _DEPTH
        folders[:] = sorted(name for name in folders if not (deep or name.startswith(".") or name in _NOT_ENTERED))
        # macOS puts a binary `._NAME` beside each file of an archive.
        wanted = (name for name in sorted(names) if name.lower().endswith(".json") and not name.startswith("._"))
        yield from (Path(folder, name) for name in wanted)
