"""A small scoped memory, held in the process."""

import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from itertools import islice

from conformance.contracts.values import JsonObject

Key = tuple[str, str]
# Such a word may stand next to punctuation, or in a script that has no spaces.
_LATIN = re.compile("[a-z]{2,}")


class Memory:
    def __init__(self) -> None:
        self.texts: dict[Key, str] = {}
        # The words by which each item is found.
        self.index: dict[Key, set[str]] = {}

    def put(self, scope: str, key: str, text: str, options: JsonObject | None = None) -> str:
        self.write(self.key(scope, key), text, options or {})
        return key

    def get(self, scope: str, item_id: str) -> JsonObject | None:
        key = self.key(scope, item_id)
        return self.item(key) if key in self.texts else None

    def update(self, scope: str, item_id: str, text: str, options: JsonObject | None = None) -> None:
        if (key := self.key(scope, item_id)) not in self.texts:
            raise KeyError(f"the scope has no item {item_id!r}")
        self.write(key, text, options or {})

    def search(self, scope: str, query: str) -> Sequence[JsonObject]:
        """The items that share a word with the query."""
        return [self.item(key) for key in self.keys(scope) if self.index.get(key, set()) & _words(query)]

    def delete(self, scope: str, item_id: str) -> None:
        self.remove(self.key(scope, item_id))

    def clear(self, scope: str) -> None:
        for key in tuple(self.keys(scope)):
            self.remove(key)

    def list(self, scope: str) -> Sequence[JsonObject]:
        return [self.item(key) for key in self.keys(scope)]

    def key(self, scope: str, item_id: str) -> Key:
        return scope, item_id

    def keys(self, scope: str) -> Iterator[Key]:
        return (key for key in self.texts if key[0] == scope)

    def item(self, key: Key) -> JsonObject:
        return {"id": key[1], "text": self.texts[key]}

    def write(self, key: Key, text: str, options: JsonObject) -> None:
        self.texts[key] = text
        self.index[key] = _words(text) | set(_LATIN.findall(text.casefold())) if options.get("index", True) else set()

    def remove(self, key: Key) -> None:
        self.texts.pop(key, None)
        self.index.pop(key, None)


class FilteringMemory(Memory):
    """It also keeps metadata, filters by it, and lists in pages."""

    def __init__(self) -> None:
        super().__init__()
        self.metadata: dict[Key, JsonObject] = {}

    def list_page(self, scope: str, limit: int, offset: int) -> Sequence[JsonObject]:
        return [self.item(key) for key in islice(self.keys(scope), offset, offset + limit)]

    def list_where(self, scope: str, where: JsonObject) -> Sequence[JsonObject]:
        return [self.item(key) for key in self.keys(scope) if self.matches(key, where)]

    def search_where(self, scope: str, query: str, where: JsonObject) -> Sequence[JsonObject]:
        return [hit for hit in self.search(scope, query) if self.matches(self.key(scope, hit["id"]), where)]

    def delete_where(self, scope: str, where: JsonObject) -> None:
        for key in [key for key in self.keys(scope) if self.matches(key, where)]:
            self.remove(key)

    def matches(self, key: Key, where: JsonObject) -> bool:
        metadata = self.metadata.get(key, {})
        return all(name in metadata and metadata[name] == value for name, value in where.items())

    def write(self, key: Key, text: str, options: JsonObject) -> None:
        super().write(key, text, options)
        self.metadata[key] = deepcopy(options["metadata"]) if "metadata" in options else {}

    def remove(self, key: Key) -> None:
        super().remove(key)
        self.metadata.pop(key, None)


def open_memory() -> FilteringMemory:
    return FilteringMemory()


def _words(text: str) -> set[str]:
    return set(text.casefold().split())
