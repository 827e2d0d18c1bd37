"""The corpus digest."""

import hashlib
from collections.abc import Mapping


def digest(files: Mapping[str, bytes]) -> str:
    """SHA-256 over `path NUL content NUL` for each file, in byte order of the paths."""
    hasher = hashlib.sha256()
    for path in sorted(files, key=str.encode):
        for part in (path.encode(), b"\0", files[path], b"\0"):
            hasher.update(part)
    return hasher.hexdigest()
