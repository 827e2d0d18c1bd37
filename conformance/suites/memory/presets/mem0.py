"""mem0, offline: in-memory Qdrant and a hashing embedder."""

import functools
import logging
import os
import sys
import tempfile
import types
import warnings
from collections.abc import Callable
from typing import Any

from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject
from conformance.suites.memory.adapters import embedding_of

PACKAGES = ("mem0ai",)
VARIANTS = ("qdrant",)
OLDEST = {"mem0ai": "1.0.1"}


class Embedder:
    config = types.SimpleNamespace(embedding_dims=32)

    def embed(self, text: str, *_: object, **__: object) -> list[float]:
        return embedding_of(text)

    def embed_batch(self, texts: list[str], *_: object, **__: object) -> list[list[float]]:
        return [self.embed(text) for text in texts]


def on_qdrant() -> Callable[..., object]:
    os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=tempfile.mkdtemp())
    # Where these are installed, mem0 downloads their models. It does without them if they cannot be imported.
    hidden: dict[str, Any] = {"spacy": None, "fastembed": None}
    sys.modules.update(hidden)
    from mem0 import AsyncMemory, Memory
    from mem0.configs.base import MemoryConfig
    from qdrant_client import QdrantClient

    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")

    @functools.cache
    def shared_memory(asynchronous: bool) -> Any:  # building its unused model clients is slow
        unused = {"provider": "openai", "config": {"api_key": "unused", "openai_base_url": "http://127.0.0.1:9"}}
        store = {"client": QdrantClient(":memory:"), "embedding_model_dims": 32, "path": tempfile.mkdtemp()}
        config: Any = {"llm": unused, "embedder": unused, "vector_store": {"provider": "qdrant", "config": store}}
        return (AsyncMemory if asynchronous else Memory)(MemoryConfig(**config, history_db_path=":memory:"))

    def make(asynchronous: bool = False) -> object:
        (memory := shared_memory(asynchronous)).embedding_model = Embedder()
        memory.vector_store.reset()
        return memory

    return make


def build(variant: str) -> Subject:
    return from_library("memory", {"scratch": True}, on_qdrant, options={"asynchronous": [False, True]})
