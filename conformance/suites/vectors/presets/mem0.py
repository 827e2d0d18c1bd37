"""The FAISS store of mem0, without the memory above it."""

import logging
import os
from collections.abc import Callable, Iterator
from typing import Any

from conformance.engine.options import Space
from conformance.engine.scratch import scratch_folder
from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject

PACKAGES = ("mem0ai", "faiss-cpu")
VARIANTS = ("faiss",)
OLDEST = {"mem0ai": "2.2.1"}
OPTIONS: Space = {"distance_strategy": ["euclidean", "inner_product", "cosine"], "normalize_L2": [False, True]}


def on_faiss() -> Iterator[Callable[..., object]]:
    def make(dimension: int, **options: Any) -> Iterator[Any]:
        with scratch_folder() as folder:
            store = FAISS("records", f"{folder}/faiss", embedding_model_dims=dimension, **options)
            store.path = ""  # or it writes the whole store to disk for each deleted record
            yield store

    with scratch_folder() as home:
        os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=home)
        from mem0.vector_stores.faiss import FAISS

        logging.disable(logging.WARNING)
        yield make


def build(variant: str) -> Subject:
    return from_library("vectors", {"scratch": True}, on_faiss, options=OPTIONS)
