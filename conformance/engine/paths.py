"""Paths that come from a case or a fixture. None may lead outside the scratch folder that it is written to."""

import os
import re
from collections.abc import Collection

MAX_PATH_LENGTH = 1000
MAX_NAME_BYTES = 255
_DEVICE = re.compile(r"(?is)(con|prn|aux|nul|com\d|lpt\d)(\..*)?")


def check_path(path: str, *, written: bool = True) -> None:
    path.encode()
    parts = path.split("/")
    escapes_on_windows = written and os.name == "nt" and any(map(_special_on_windows, parts))
    if "\0" in path or {"", ".", ".."} & set(parts) or escapes_on_windows:
        raise ValueError(f"the path {path!r} is not a plain relative one")
    if len(path) > MAX_PATH_LENGTH or any(len(part.encode()) > MAX_NAME_BYTES for part in parts):
        raise ValueError(f"the path {path[:40]!r}… is too long")


def _special_on_windows(name: str) -> bool:
    """A path of its own, a drive, a stream, a device, or another spelling of a shorter name."""
    return bool({"\\", ":"} & set(name)) or name.endswith((".", " ")) or bool(_DEVICE.fullmatch(name))


def check_paths(paths: Collection[str], *, written: bool = True) -> None:
    """They can all be files of one folder."""
    distinct = set(paths)
    if len(distinct) < len(paths):
        raise ValueError("two files have one path")
    for path in paths:
        check_path(path, written=written)
        parts = path.split("/")
        if any("/".join(parts[:depth]) in distinct for depth in range(1, len(parts))):
            raise ValueError(f"the path {path!r} lies under a file")
