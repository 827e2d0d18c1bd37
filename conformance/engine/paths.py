"""Paths that come from a case or a fixture. None may lead outside the scratch folder that it is written to."""

import os
from collections.abc import Collection
from pathlib import PureWindowsPath

MAX_PATH_LENGTH = 1000
MAX_NAME_BYTES = 255


def check_path(path: str) -> None:
    path.encode()
    parts = path.split("/")
    escapes_on_windows = os.name == "nt" and ("\\" in path or PureWindowsPath(path).drive)
    if "\0" in path or {"", ".", ".."} & set(parts) or escapes_on_windows:
        raise ValueError(f"the path {path!r} is not a plain relative one")
    if len(path) > MAX_PATH_LENGTH or any(len(part.encode()) > MAX_NAME_BYTES for part in parts):
        raise ValueError(f"the path {path[:40]!r}… is too long")


def check_paths(paths: Collection[str]) -> None:
    """They can all be files of one folder."""
    distinct = set(paths)
    if len(distinct) < len(paths):
        raise ValueError("two files have one path")
    for path in paths:
        check_path(path)
        parts = path.split("/")
        if any("/".join(parts[:depth]) in distinct for depth in range(1, len(parts))):
            raise ValueError(f"the path {path!r} lies under a file")
