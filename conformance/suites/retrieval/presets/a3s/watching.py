"""The SDK has no `refresh()`: it watches the disk. So the adapter waits until the watcher has caught up."""

import hashlib
import os
import re
import time
from collections.abc import Callable
from pathlib import Path

from conformance.contracts.retrieval import MAX_FILE_BYTES
from conformance.engine.errors import UsageError
from conformance.reference.retrieval.admission import Admission
from conformance.reference.retrieval.listing import Listing

QUIET_VARIABLE = "CONFORMANCE_A3S_QUIET_MS"
# Past this, `refresh` returns, and the checks report what the index has missed.
PATIENCE_SECONDS = 3.0
_POLL_SECONDS = 0.005


class _A3sAdmission(Admission):
    """Without the two rules that the reference adds."""

    def is_env_file(self, name: str) -> bool:
        return False

    def is_disguised(self, data: bytes) -> bool:
        return False


class Watch:
    def __init__(self, root: Path, quiet: float) -> None:
        self._root, self._quiet = root, quiet
        # The first scan makes revision 1, and may not have ended yet.
        self._files, self._revision = self._eligible(), 1

    def catch_up(self, revision: Callable[[], int]) -> None:
        """Wait for a new revision if one is due, and then for quiet: a watcher may take several changes one by one."""
        files = self._eligible()
        due = self._revision + (files != self._files)
        seen, since = revision(), time.monotonic()
        deadline = since + PATIENCE_SECONDS + self._quiet
        while (now := time.monotonic()) < deadline and (seen < due or now - since < self._quiet):
            time.sleep(_POLL_SECONDS)
            if (latest := revision()) != seen:
                seen, since = latest, time.monotonic()
        self._files, self._revision = files, max(1, seen)

    def _eligible(self) -> dict[str, tuple[bytes, str | None]]:
        """This decides only how long to wait, never a verdict: a change to any other file brings no revision."""
        admission = _A3sAdmission(self._root, MAX_FILE_BYTES)
        sources = filter(None, map(admission.admit, Listing(self._root, admission.is_barred_part).paths()))
        return {source.path: (hashlib.sha256(source.data).digest(), source.failure) for source in sources}


def quiet_seconds() -> float:
    text = os.environ.get(QUIET_VARIABLE) or "300"
    if not re.fullmatch("[0-9]{1,6}", text):
        raise UsageError(f'{QUIET_VARIABLE} is "{text}"; give whole milliseconds, such as 300')
    return int(text) / 1000
