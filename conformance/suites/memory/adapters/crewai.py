"""CrewAI's `LanceDBStorage`, with a hashing embedder of 32 dimensions. A scope is a path below `/`."""

from typing import Any

from conformance.engine.errors import UsageError
from conformance.suites.memory.adapters import Adapter, embedding_of
from conformance.suites.recognising import Recogniser, is_exactly


def path_of(scope: str) -> str:
    if "" in scope.split("/"):
        raise ValueError("a path has no empty part")
    return f"/{scope}"


def record(found: Any) -> dict[str, Any]:
    return {"id": found.id, "text": found.content, "metadata": found.metadata}


class Store(Adapter):
    twinned = ("put", "search", "search_where", "delete", "delete_where")
    unscoped_calls = ("get", "update")

    def __init__(self, make: Any) -> None:
        self.first = self.target = make()
        self.at_root = False

    def reopen(self) -> None:
        from crewai.memory.storage.lancedb_storage import LanceDBStorage

        # Compaction runs in a thread, which would outlive the case.
        self.target = LanceDBStorage(self.first._path, self.first._table_name, vector_dim=32, compact_every=0)

    def act_as_other_client(self, other: bool) -> None:
        self.at_root = other

    def made(self, scope: str, text: str, options: Any, **more: str) -> Any:
        from crewai.memory.types import MemoryRecord

        path, metadata = "/" if self.at_root else path_of(scope), options.get("metadata", {})
        return MemoryRecord(content=text, scope=path, metadata=metadata, embedding=embedding_of(text), **more)

    def put(self, scope: str, key: str, text: str, options: Any) -> Any:
        self.call("save", [made := self.made(scope, text, options)])
        return made.id

    def get(self, scope: str, id: str) -> Any:
        found = self.call("get_record", id)
        return found and record(found)

    def update(self, scope: str, id: str, text: str, options: Any) -> None:
        self.call("update", self.made(scope, text, options, id=id))

    def search(self, scope: str, query: str) -> Any:
        return self.search_where(scope, query, None)

    def search_where(self, scope: str, query: str, where: Any) -> Any:
        hits = self.call("search", embedding_of(query), path_of(scope), metadata_filter=where, min_score=0.99)
        return [record(found) for found, _ in hits]

    def list(self, scope: str) -> Any:
        return [record(found) for found in self.call("list_records", path_of(scope), limit=10_000)]

    def list_page(self, scope: str, limit: int, offset: int) -> Any:
        return [record(found) for found in self.call("list_records", path_of(scope), limit=limit, offset=offset)]

    def delete(self, scope: str, id: str) -> None:
        self.call("delete", scope_prefix=path_of(scope), record_ids=[id])  # as `Memory.forget` calls it

    def delete_where(self, scope: str, where: Any) -> None:
        self.call("delete", scope_prefix=path_of(scope), metadata_filter=where)

    def clear(self, scope: str) -> None:
        self.call("reset", path_of(scope))


def _documented(storage: Any) -> dict[str, object]:
    if storage._vector_dim not in (0, None, 32):
        raise UsageError("the kit supplies the embeddings: give the LanceDBStorage vector_dim=32")
    return {"scope": "hierarchical"}


RECOGNISERS = (Recogniser(is_exactly("crewai", "LanceDBStorage"), Store, _documented),)
