"""mem0's `Memory`, with `infer=False`, so that no model is called."""

import inspect
from typing import Any

from conformance.suites.recognising import Recogniser, is_a


class Store:
    def __init__(self, make: Any) -> None:
        self.memory = make()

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


# It trims a user id, or refuses it.
RECOGNISERS = (Recogniser(is_a("mem0", "Memory"), Store, lambda _: {"ids": "trimmed"}),)
