"""Agno's MemoryManager on SQLite; a scope is a user."""

import tempfile

from agno.db.schemas import UserMemory
from agno.db.sqlite import SqliteDb
from agno.memory import MemoryManager


def item(memory):
    return memory and {"id": memory.memory_id, "text": memory.memory}


class Store:
    def __init__(self):
        self.folder = tempfile.TemporaryDirectory()
        self.reopen()

    def reopen(self):
        self.manager = MemoryManager(db=SqliteDb(db_file=f"{self.folder.name}/m.db"))

    def put(self, scope, key, text, options):
        return self.manager.add_user_memory(UserMemory(memory=text), user_id=scope)

    def get(self, scope, id):
        return item(self.manager.get_user_memory(id, user_id=scope))

    def update(self, scope, id, text, options):
        self.manager.replace_user_memory(id, UserMemory(memory=text), user_id=scope)

    def list(self, scope):
        return [item(m) for m in self.manager.get_user_memories(scope)]

    def search(self, scope, query):
        return [item(m) for m in self.manager.search_user_memories(query, user_id=scope)]

    def delete(self, scope, id):
        self.manager.delete_user_memory(id, user_id=scope)

    def clear(self, scope):
        self.manager.clear_user_memories(scope)


def open_memory():
    return Store()
