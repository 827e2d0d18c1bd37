"""CrewAI's `LanceDBStorage` in a scratch folder."""

import os
from collections.abc import Callable, Iterator

from conformance.engine.scratch import scratch_folder
from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject

PACKAGES = ("crewai",)
VARIANTS = ("lancedb",)
OLDEST = {"crewai": "1.15.44"}


def on_lancedb() -> Iterator[Callable[..., object]]:
    with scratch_folder() as home:
        os.environ.update(CREWAI_DISABLE_TELEMETRY="true", OTEL_SDK_DISABLED="true", CREWAI_STORAGE_DIR=home)
        # It keeps settings and a key in the user's home, whatever the storage folder is.
        os.environ.update(dict.fromkeys(("HOME", "USERPROFILE", "LOCALAPPDATA", "XDG_DATA_HOME"), home))
        os.environ.pop("REDIS_URL", None)  # it would take its locks there
        from crewai.memory.storage.lancedb_storage import LanceDBStorage

        def make() -> object:
            # Compaction runs in a thread, which would outlive the case.
            storage = LanceDBStorage((folder := scratch_folder()).name, vector_dim=32, compact_every=0)
            storage.folder = folder  # it is removed with the storage
            return storage

        yield make


def build(variant: str) -> Subject:
    return from_library("memory", {"scratch": True}, on_lancedb)
