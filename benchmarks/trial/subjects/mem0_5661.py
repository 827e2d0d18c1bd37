"""Mem0's SQLiteManager as a store of conversations."""

from mem0.memory.storage import SQLiteManager


class Store:
    def __init__(self):
        self.manager = SQLiteManager(":memory:")

    def append(self, session, messages):
        self.manager.save_messages(messages, session)

    def read(self, session):
        return self.last(session, 1_000_000)

    def last(self, session, n):
        return self.manager.get_last_messages(session, limit=n)

    def close(self):
        self.manager.close()


def open_history():
    return Store()
