"""LangChain's `index` and `aindex`, in each cleanup mode."""

import inspect
import warnings
from collections.abc import Callable
from typing import Any

from conformance.engine.options import Space
from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject

PACKAGES = ("langchain-core",)
VARIANTS = {"index-full": "full", "index-incremental": "incremental", "index-scoped-full": "scoped_full"}
VARIANTS |= {"index-none": ""}
OLDEST = {"langchain-core": "0.3.30"}
_OPTIONS: Space = {
    "batch_size": [100, 1, 2, 3],
    "cleanup_batch_size": [1000, 1, 2],
    "force_update": [False, True],
    "key_encoder": ["sha1", "sha256", "sha512", "blake2b"],
    "source_id_key": ["source", "function"],
    # `sql` needs langchain-community.
    "record_manager": ["memory", "sql"],
}


def settings(cleanup: str | None) -> Callable[..., object]:
    from langchain_core.indexing import InMemoryRecordManager, index

    warnings.filterwarnings("ignore", "Using SHA-1")

    def make(record_manager: str = "memory", source_id_key: str = "source", **more: Any) -> object:
        inspect.signature(index).bind_partial(**more)  # an older release may lack an option
        if record_manager == "sql":
            from langchain_community.indexes._sql_record_manager import SQLRecordManager

            records = SQLRecordManager("kit", db_url="sqlite://")
        else:
            records = InMemoryRecordManager("kit")
        records.create_schema()
        key = (lambda chunk: chunk.metadata["source"]) if source_id_key == "function" else source_id_key
        return {"record_manager": records, "cleanup": cleanup, "source_id_key": key, **more}

    return make


def build(variant: str) -> Subject:
    from langchain_core.indexing import index

    if VARIANTS[variant] not in str(inspect.signature(index)):
        raise ImportError(f"this release has no cleanup mode {VARIANTS[variant]}")
    return from_library("ingestion", {"scratch": True}, settings, VARIANTS[variant] or None, options=_OPTIONS)
