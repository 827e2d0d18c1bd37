"""The preset's store, for a release whose `add` always asks a model. A scripted model keeps the text as it is."""

import functools
import json
from tempfile import mkdtemp
from types import SimpleNamespace
from typing import Any

from mem0 import Memory
from qdrant_client import QdrantClient

from conformance.suites.memory.adapters.mem0 import Store
from conformance.suites.memory.presets.mem0 import Embedder


class Memories(Store):
    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        memory.embedding_model = Embedder()
        memory.vector_store.delete_col()
        memory.vector_store.create_col(32, on_disk=False)

    def put(self, scope: str, key: str, text: str, options: Any) -> str:
        answer = json.dumps({"facts": [text], "memory": [{"event": "ADD", "text": text}]})
        self.memory.llm = SimpleNamespace(generate_response=lambda **_: answer)
        before = {item["id"] for item in self.list(scope)}
        self.memory.add(text, user_id=scope, metadata=options.get("metadata"))
        return next(item["id"] for item in self.list(scope) if item["id"] not in before)

    def search(self, scope: str, query: str) -> Any:
        items = self.memory.search(query, user_id=scope)["results"]
        return [{"id": item["id"], "text": item["memory"]} for item in items if item["score"] > 0.99]


@functools.cache
def shared_memory() -> Memory:
    store = {"client": QdrantClient(":memory:"), "embedding_model_dims": 32, "path": mkdtemp()}
    config = {"vector_store": {"provider": "qdrant", "config": store}, "history_db_path": ":memory:", "version": "v1.1"}
    return Memory.from_config(config)


def open_memory() -> Memories:
    return Memories(shared_memory())
