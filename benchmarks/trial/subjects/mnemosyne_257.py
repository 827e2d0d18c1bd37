"""A scope is a session."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from mnemosyne.core.memory import Mnemosyne

folder = TemporaryDirectory()


def record(item: Any) -> dict[str, str]:
    return {"id": item["id"], "text": item["content"]}


class Store:
    def __init__(self) -> None:
        self.sessions: dict[str, Mnemosyne] = {}

    def at(self, scope: str) -> Mnemosyne:
        if scope not in self.sessions:
            self.sessions[scope] = Mnemosyne(scope, Path(folder.name, "memory.db"))
        return self.sessions[scope]

    def put(self, scope: str, key: str, text: str, options: Any) -> str:
        return self.at(scope).remember(text, metadata=options.get("metadata"))

    def get(self, scope: str, id: str) -> Any:
        return (item := self.at(scope).get(id)) and record(item)

    def update(self, scope: str, id: str, text: str, options: Any) -> None:
        self.at(scope).update(id, text)

    def list(self, scope: str) -> Any:
        return [record(item) for item in self.at(scope).get_all_memories()]

    def search(self, scope: str, query: str) -> Any:
        return [record(item) for item in self.at(scope).recall(query)]

    def delete(self, scope: str, id: str) -> None:
        self.at(scope).forget(id)

    def clear(self, scope: str) -> None:
        for item in self.list(scope):
            self.delete(scope, item["id"])


def open_memory() -> Store:
    return Store()
