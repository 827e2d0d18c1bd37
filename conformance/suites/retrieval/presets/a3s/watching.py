"""A3S has no `refresh()`: it watches the disk. So the adapters wait until the watcher has caught up."""

import os
import re
import time
from collections.abc import Callable
from pathlib import Path

from conformance.contracts.values import JsonObject
from conformance.engine.errors import UsageError
from conformance.reference.listing import Listing

QUIET_VARIABLE = "CONFORMANCE_A3S_QUIET_MS"
# Past this, `refresh` returns, and the checks report what the index has missed.
PATIENCE_SECONDS = 3.0
_POLL_SECONDS = 0.02
_UNWATCHED = frozenset({".DS_Store", ".a3s", ".a3s-code", ".git", ".next", "dist", "node_modules", "target"})


class Watch:
    def __init__(self, root: Path, quiet: float) -> None:
        self._root, self._quiet = root, quiet
        # The first scan makes revision 1, and may not have ended yet.
        self._files, self._revision = self._stamps(), 1

    def catch_up(self, status: Callable[[], JsonObject]) -> None:
        """Wait for a new revision if one is due, and then for quiet: a watcher may take several changes one by one."""
        files, seen, since = self._stamps(), status(), time.monotonic()
        due = self._revision + (files != self._files)
        deadline = since + PATIENCE_SECONDS + self._quiet
        while seen["phase"] != "closed" and (now := time.monotonic()) < deadline:
            if seen["source_revision"] >= due and now - since >= self._quiet:
                break
            time.sleep(_POLL_SECONDS)
            before, seen = seen, status()
            if seen["catalog_revision"] != before["catalog_revision"]:
                since = time.monotonic()
        self._files, self._revision = files, max(1, seen["source_revision"])

    def _stamps(self) -> dict[Path, tuple[int, int]]:
        """A change of a listed file's size or time brings a revision. This decides only how long to wait."""
        files = (path for path in self._listed() if path.is_file())
        return {path: (path.stat().st_size, path.stat().st_mtime_ns) for path in files}

    def _listed(self) -> list[Path]:
        names = Listing(self._root, _UNWATCHED.__contains__).paths()
        return [self._root / name for name in names if _UNWATCHED.isdisjoint(name.split("/"))]


def quiet_seconds() -> float:
    text = os.environ.get(QUIET_VARIABLE) or "300"
    if not re.fullmatch("[0-9]{1,6}", text):
        raise UsageError(f'{QUIET_VARIABLE} is "{text}"; give whole milliseconds, such as 300')
    return int(text) / 1000
