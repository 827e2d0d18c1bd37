"""The reference, and a mutant for each rule."""

from types import SimpleNamespace

from conformance import mutant


class Cache:
    def __init__(self):
        self.values = {}

    def place(self, user, key):
        return user, key

    def put(self, user, key, value):
        self.values[self.place(user, key)] = value

    def get(self, user, key):
        return self.values.get(self.place(user, key))

    def drop(self, user, key):
        self.values.pop(self.place(user, key), None)

    def reopen(self):
        pass


def open_cache():
    return Cache()


def faulty(name, check):
    return lambda kind: mutant(name, check)(SimpleNamespace(open_cache=kind, __doc__=kind.__doc__))


@faulty("caching-folds-users", "caching.isolation")
class FoldsUsers(Cache):
    """Takes `Ada` and `ada` for one user."""

    def place(self, user, key):
        return user.lower(), key


@faulty("caching-keeps-the-first", "caching.keeps")
class KeepsTheFirst(Cache):
    """Ignores a put under a key that is taken."""

    def put(self, user, key, value):
        self.values.setdefault(self.place(user, key), value)


@faulty("caching-saves-no-empty-value", "caching.persistence")
class SavesNoEmptyValue(Cache):
    """Leaves empty values out of its file."""

    def reopen(self):
        self.values = {place: value for place, value in self.values.items() if value}
