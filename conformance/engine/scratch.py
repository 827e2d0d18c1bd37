"""A worker's scratch folders. All that it writes goes there, so that it can be removed even after a crash."""

import os
import secrets
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

_PREFIX = "conformance-"
_CHOSEN_BY = ("TMPDIR", "TEMP", "TMP")
_IN_MEMORY = "CONFORMANCE_MEMORY_SCRATCH"
BEGAN = "CONFORMANCE_RUN_BEGAN"
_MEMORY = "/dev/shm"
_ROOM_BYTES = 2**30


class Scratch:
    def __init__(self) -> None:
        disk, memory = tempfile.mkdtemp(prefix=_PREFIX), _memory_folder()
        self.folders = [disk, memory] if memory else [disk]
        self.env = dict.fromkeys((*_CHOSEN_BY, "HYPOTHESIS_STORAGE_DIRECTORY"), disk) | {_IN_MEMORY: memory or disk}

    def empty(self) -> None:
        self.remove()
        for folder in self.folders:
            Path(folder).mkdir(0o700, exist_ok=True)

    def remove(self) -> None:
        for folder in self.folders:
            shutil.rmtree(folder, ignore_errors=True)


def scratch_folder() -> "tempfile.TemporaryDirectory[str]":
    """For one case's small files. A store syncs each write, and on a disk that would be most of the case's time."""
    return tempfile.TemporaryDirectory(dir=os.environ.get(_IN_MEMORY), ignore_cleanup_errors=True)


def run_began() -> float | None:
    """None outside a worker."""
    return float(began) if (began := os.environ.get(BEGAN)) else None


def random_name() -> str:
    return f"scratch_{secrets.token_hex(8)}"


def in_scratch(text: str) -> bool:
    """In a worker: whether it names something in a scratch folder."""
    folders = (tempfile.gettempdir(), os.environ.get(_IN_MEMORY))
    return any(folder and Path(folder).name in text for folder in folders)


def _memory_folder() -> str | None:
    """None if the user chose a place for temporary files: the subject may be able to see only that."""
    with suppress(OSError):
        if not any(map(os.environ.get, _CHOSEN_BY)) and shutil.disk_usage(_MEMORY).free > _ROOM_BYTES:
            return tempfile.mkdtemp(prefix=_PREFIX, dir=_MEMORY)
    return None
