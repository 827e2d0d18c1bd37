"""The OpenAI Agents SDK's `SQLiteSession`. A scope is a session, and an item is a message in it."""

from typing import Any

from conformance.engine.scratch import random_name, scratch_folder
from conformance.suites.memory.adapters import finished
from conformance.suites.recognising import Recogniser, is_a


class Store:
    """A session can only append, pop, list and clear. The rest is made of those."""

    def __init__(self, make: Any) -> None:
        self.make, self.folder = make, scratch_folder()
        self.sessions: dict[str, Any] = {}

    def at(self, scope: str) -> Any:
        if scope not in self.sessions:
            self.sessions[scope] = self.make(scope, f"{self.folder.name}/sessions.db")
        return self.sessions[scope]

    def put(self, scope: str, key: str, text: str, options: Any) -> str:
        finished(self.at(scope).add_items([{"id": (id := random_name()), "role": "user", "content": text}]))
        return id

    def list(self, scope: str) -> Any:
        return [{"id": item["id"], "text": item["content"]} for item in finished(self.at(scope).get_items())]

    def get(self, scope: str, id: str) -> Any:
        return next((item for item in self.list(scope) if item["id"] == id), None)

    def search(self, scope: str, query: str) -> Any:
        return [item for item in self.list(scope) if item["text"] == query]

    def update(self, scope: str, id: str, text: str, options: Any) -> None:
        self.rewrite(scope, id, [{"id": id, "role": "user", "content": text}])

    def delete(self, scope: str, id: str) -> None:
        self.rewrite(scope, id, [])

    def rewrite(self, scope: str, id: str, instead: Any) -> None:
        ids = [item["id"] for item in self.list(scope)]
        if id in ids:
            *later, _ = [finished(self.at(scope).pop_item()) for _ in ids[ids.index(id) :]]
            finished(self.at(scope).add_items([*instead, *later[::-1]]))

    def clear(self, scope: str) -> None:
        finished(self.at(scope).clear_session())

    def reopen(self) -> None:
        while self.sessions:
            self.sessions.popitem()[1].close()

    __del__ = reopen


RECOGNISERS = (Recogniser(is_a("agents", "SQLiteSession"), Store, lambda _: {"list_order": "written"}),)
