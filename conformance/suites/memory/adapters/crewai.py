"""CrewAI's `LanceDBStorage`, with a hashing embedder of 32 dimensions. A scope is a path below `/`."""

from typing import Any

from conformance.engine.errors import UsageError
from conformance.suites.memory.adapters import embedding_of
from conformance.suites.recognising import Recogniser, is_exactly


def path_of(scope: str) -> str:
    if "" in scope.split("/"):
        raise ValueError("a path has no empty part")
    return f"/{scope}"


def record(found: Any) -> dict[str, Any]:
    return {"id": found.id, "text": found.content, "metadata": found.metadata}


class Store:
    def __init__(self, make: Any) -> None:
        self.first = self.storage = make()

    def reopen(self) -> None:
        from crewai.memory.storage.lancedb_storage import LanceDBStorage

        # Compaction runs in a thread, which would outlive the case.
        self.storage = LanceDBStorage(self.first._path, self.first._table_name, vector_dim=32, compact_every=0)

    def made(self, scope: str, text: str, options: Any, **more: str) -> Any:
        from crewai.memory.types import MemoryRecord

        metadata = options.get("metadata", {})
        return MemoryRecord(content=text, scope=path_of(scope), metadata=metadata, embedding=embedding_of(text), **more)

    def put(self, scope: str, key: str, text: str, options: Any) -> Any:
        self.storage.save([made := self.made(scope, text, options)])
        return made.id

    def get(self, scope: str, id: str) -> Any:  # its get and update take no scope, so the caller must check
        found = self.storage.get_record(id)
        return record(found) if found and found.scope == path_of(scope) else None

    def update(self, scope: str, id: str, text: str, options: Any) -> None:
        if self.get(scope, id):
            self.storage.update(self.made(scope, text, options, id=id))

    def search(self, scope: str, query: str) -> Any:
        return [record(found) for found, _ in self.storage.search(embedding_of(query), path_of(scope), min_score=0.99)]

    def list(self, scope: str) -> Any:
        return [record(found) for found in self.storage.list_records(path_of(scope), limit=10_000)]

    def delete(self, scope: str, id: str) -> None:
        self.storage.delete(scope_prefix=path_of(scope), record_ids=[id])  # as `Memory.forget` calls it

    def clear(self, scope: str) -> None:
        self.storage.reset(path_of(scope))


def _documented(storage: Any) -> dict[str, object]:
    if storage._vector_dim not in (0, None, 32):
        raise UsageError("the kit supplies the embeddings: give the LanceDBStorage vector_dim=32")
    return {"scope": "hierarchical"}


RECOGNISERS = (Recogniser(is_exactly("crewai", "LanceDBStorage"), Store, _documented),)
