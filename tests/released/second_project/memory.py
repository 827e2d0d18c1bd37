"""A memory store: a dict for each scope. Its known fault: `clear` leaves the newest item."""

from collections import defaultdict


class Store:
    def __init__(self):
        self.scopes = defaultdict(dict)

    def put(self, scope, key, text, options):
        self.scopes[scope][key] = text
        return key

    def get(self, scope, key):
        return {"id": key, "text": self.scopes[scope][key]} if key in self.scopes[scope] else None

    def update(self, scope, key, text, options):
        if key in self.scopes[scope]:
            self.scopes[scope][key] = text

    def list(self, scope):
        return [self.get(scope, key) for key in self.scopes[scope]]

    def search(self, scope, query):
        return [item for item in self.list(scope) if set(query.split()) & set(item["text"].split())]

    def delete(self, scope, key):
        self.scopes[scope].pop(key, None)

    def clear(self, scope):
        self.scopes[scope] = dict([*self.scopes[scope].items()][-1:])


def open_memory():
    return Store()
