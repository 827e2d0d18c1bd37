"""mem0, offline: in-memory Qdrant, a hashing embedder, and `infer=False`, so that no model is called."""

import functools
import inspect
import logging
import os
import sys
import tempfile
import types
import warnings
from collections.abc import Callable
from typing import Any

from conformance.subjects.presets import from_factory
from conformance.subjects.subject import Subject
from conformance.suites.memory.adapting import embedding_of

PACKAGES = ("mem0ai",)
VARIANTS = ("qdrant",)
# It trims a user id, or refuses it.
CAPABILITIES = {"ids": "trimmed", "scratch": True}


class Embedder:
    config = types.SimpleNamespace(embedding_dims=32)

    def embed(self, text: str, *_: object, **__: object) -> list[float]:
        return embedding_of(text)

    def embed_batch(self, texts: list[str], *_: object, **__: object) -> list[list[float]]:
        return [self.embed(text) for text in texts]


class Store:
    def __init__(self, memory: Any) -> None:
        self.memory = memory
        self.memory.embedding_model = Embedder()
        self.memory.vector_store.reset()

    def owned_by(self, scope: str, count: int) -> dict[str, object]:
        if "top_k" in inspect.signature(self.memory.get_all).parameters:  # 2.x
            return {"filters": {"user_id": scope}, "top_k": count}
        return {"user_id": scope, "limit": count}

    def put(self, scope: str, key: str, text: str, options: Any) -> Any:
        added = self.memory.add(text, user_id=scope, metadata=options.get("metadata"), infer=False)
        return added["results"][0]["id"]

    def get(self, scope: str, id: str) -> Any:  # mem0's calls by id take no user, so the caller must check
        item = self.memory.get(id)
        return {"id": id, "text": item["memory"]} if item and item["user_id"].strip() == scope.strip() else None

    def update(self, scope: str, id: str, text: str, options: Any) -> None:
        if self.get(scope, id):
            takes_metadata = "metadata" in inspect.signature(self.memory.update).parameters
            self.memory.update(id, text, **({"metadata": options.get("metadata")} if takes_metadata else {}))

    def list(self, scope: str) -> Any:
        items = self.memory.get_all(**self.owned_by(scope, 10_000))["results"]
        return [{"id": item["id"], "text": item["memory"]} for item in items]

    def search(self, scope: str, query: str) -> Any:
        items = self.memory.search(query, threshold=0.99, **self.owned_by(scope, 10))["results"]
        return [{"id": item["id"], "text": item["memory"]} for item in items]

    def delete(self, scope: str, id: str) -> None:
        if self.get(scope, id):
            self.memory.delete(id)

    def clear(self, scope: str) -> None:
        self.memory.delete_all(user_id=scope)


def on_qdrant() -> Callable[[], Store]:
    os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=tempfile.mkdtemp())
    # Where these are installed, mem0 downloads their models. It does without them if they cannot be imported.
    hidden: dict[str, Any] = {"spacy": None, "fastembed": None}
    sys.modules.update(hidden)
    from mem0 import Memory
    from qdrant_client import QdrantClient

    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")

    @functools.cache
    def shared_memory() -> Any:  # building its unused model clients is slow
        unused = {"provider": "openai", "config": {"api_key": "unused", "openai_base_url": "http://127.0.0.1:9"}}
        store = {"client": QdrantClient(":memory:"), "embedding_model_dims": 32, "path": tempfile.mkdtemp()}
        config = {"llm": unused, "embedder": unused, "vector_store": {"provider": "qdrant", "config": store}}
        return Memory.from_config({**config, "history_db_path": ":memory:"})

    return lambda: Store(shared_memory())


def build(variant: str) -> Subject:
    return from_factory("memory", CAPABILITIES, on_qdrant)
