"""mem0's `Memory` and `AsyncMemory`, with `infer=False`, so that no model is called."""

import copy
import inspect
from typing import Any

from conformance.suites.memory.adapters import Adapter, embedder_is_down
from conformance.suites.recognising import Recogniser, is_a


def record(item: Any) -> dict[str, Any]:
    return {"id": item["id"], "text": item["memory"], "metadata": item.get("metadata")}


class Store(Adapter):
    unscoped_calls = ("get", "update", "delete")

    def __init__(self, make: Any) -> None:
        self.target, self.owner = make(), "user_id"
        self.embedder, self.reading = self.target.embedding_model, inspect.signature(self.target.get_all).parameters
        if "filters" in self.reading:
            self.list_where = self.listed

    def fail_embedder(self, failing: bool) -> None:
        self.target.embedding_model = embedder = copy.copy(self.embedder) if failing else self.embedder
        if failing:
            embedder.embed = embedder.embed_batch = embedder_is_down

    def act_as_other_client(self, other: bool) -> None:
        self.owner = "run_id" if other else "user_id"

    def owned_by(self, scope: str, where: Any, count: int) -> dict[str, object]:
        if "top_k" in self.reading:  # 2.x
            return {"filters": {**where, self.owner: scope}, "top_k": count}
        return {self.owner: scope, "limit": count} | ({"filters": where} if where else {})

    def put(self, scope: str, key: str, text: str, options: Any) -> Any:
        added = self.call("add", text, **{self.owner: scope}, metadata=options.get("metadata"), infer=False)
        return added["results"][0]["id"]

    def get(self, scope: str, id: str) -> Any:
        item = self.call("get", id)
        return item and record(item)

    def update(self, scope: str, id: str, text: str, options: Any) -> None:
        takes_metadata = "metadata" in inspect.signature(self.target.update).parameters
        self.call("update", id, text, **({"metadata": options.get("metadata")} if takes_metadata else {}))

    def list(self, scope: str) -> Any:
        return self.listed(scope, {})

    def listed(self, scope: str, where: Any) -> Any:
        return [record(item) for item in self.call("get_all", **self.owned_by(scope, where, 10_000))["results"]]

    def search(self, scope: str, query: str) -> Any:
        return self.search_where(scope, query, {})

    def search_where(self, scope: str, query: str, where: Any) -> Any:
        found = self.call("search", query, threshold=0.99, **self.owned_by(scope, where, 10))
        return [record(item) for item in found["results"]]

    def delete(self, scope: str, id: str) -> None:
        self.call("delete", id)

    def clear(self, scope: str) -> None:
        self.call("delete_all", user_id=scope)


# It trims a user id, or refuses it.
RECOGNISERS = (Recogniser(is_a("mem0", "Memory", "AsyncMemory"), Store, lambda _: {"ids": "trimmed"}),)
