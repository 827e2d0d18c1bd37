"""Faults in the calls that every memory has."""

import json
import re
from collections.abc import Iterator, Sequence

from conformance.contracts.values import JsonObject
from conformance.reference.memory import Key, Memory
from conformance.suites.memory.mutants import store


@store("scope-as-pattern", "no-crash")
class ScopeAsPattern(Memory):
    """Compiles the scope as a regular expression."""

    def keys(self, scope: str) -> Iterator[Key]:
        re.compile(scope)
        return super().keys(scope)


@store("clears-for-ever", "terminates")
class ClearsForEver(Memory):
    """Clears the same first page until the scope is empty."""

    def clear(self, scope: str) -> None:
        page = tuple(self.keys(scope))[:100]
        while any(self.keys(scope)):
            for key in page:
                self.remove(key)


@store("reads-by-prefix", "read-isolation")
class ReadsByPrefix(Memory):
    """Selects scopes by prefix, so that `a` reads `ab`."""

    def keys(self, scope: str) -> Iterator[Key]:
        return (key for key in self.texts if key[0].startswith(scope))


@store("reads-with-like", "read-isolation")
class ReadsWithLike(Memory):
    """Selects scopes with SQL's LIKE, in which `_` and `%` are wildcards."""

    def keys(self, scope: str) -> Iterator[Key]:
        return (
            key for key in self.texts if re.fullmatch(re.escape(scope).replace("_", ".").replace("%", ".*"), key[0])
        )


@store("gets-from-anyone", "read-isolation")
class GetsFromAnyone(Memory):
    """Falls back on any scope's item with that id."""

    def get(self, scope: str, item_id: str) -> JsonObject | None:
        return super().get(scope, item_id) or next((self.item(key) for key in self.texts if key[1] == item_id), None)


@store("clears-everyone", "write-isolation")
class ClearsEveryone(Memory):
    """Clearing one scope resets the store."""

    def clear(self, scope: str) -> None:
        self.texts.clear()


@store("joins-scope-and-key", "write-isolation")
class JoinsScopeAndKey(Memory):
    """Takes items for one if scope and key read the same once they are joined."""

    def key(self, scope: str, item_id: str) -> Key:
        return next((key for key in self.texts if ":".join(key) == f"{scope}:{item_id}"), (scope, item_id))


@store("trusts-metadata", "no-move")
class TrustsMetadata(Memory):
    """Lets a `user_id` in the metadata win over the scope."""

    def write(self, key: Key, text: str, options: JsonObject) -> None:
        self.remove(key)
        super().write((options.get("metadata", {}).get("user_id", key[0]), key[1]), text, options)


@store("first-write-wins", "keeps")
class FirstWriteWins(Memory):
    """Ignores a put under a key that is taken."""

    def put(self, scope: str, key: str, text: str, options: JsonObject | None = None) -> str:
        return key if self.get(scope, key) else super().put(scope, key, text, options)


@store("clears-one-page", "deletes")
class ClearsOnePage(Memory):
    """Clears the first hundred items."""

    def clear(self, scope: str) -> None:
        for key in tuple(self.keys(scope))[:100]:
            self.remove(key)


@store("keeps-old-index", "search-current")
class KeepsOldIndex(Memory):
    """Leaves the old index entry when an item is overwritten without indexing."""

    def write(self, key: Key, text: str, options: JsonObject) -> None:
        old = self.index.get(key, set())
        super().write(key, text, options)
        self.index[key] = self.index[key] or old


@store("update-skips-index", "search-finds")
class UpdateSkipsIndex(Memory):
    """Drops an updated item's index entry, and makes no new one."""

    def update(self, scope: str, item_id: str, text: str, options: JsonObject | None = None) -> None:
        super().update(scope, item_id, text, {"index": False})


@store("ranks-then-filters", "search-finds")
class RanksThenFilters(Memory):
    """Takes the ten best of all scopes, and only then keeps the caller's."""

    def search(self, scope: str, query: str) -> Sequence[JsonObject]:
        best = [key for key in self.texts if self.index[key] & set(query.casefold().split())][:10]
        return [self.item(key) for key in best if key[0] == scope]


@store("deletes-by-text", "write-isolation")
class DeletesByText(Memory):
    """Addresses items by their content, so that deleting one deletes everyone's equal ones."""

    def delete(self, scope: str, item_id: str) -> None:
        text = self.texts.get((scope, item_id))
        for key in [key for key, other in self.texts.items() if other == text]:
            self.remove(key)


@store("cuts-long-texts", "keeps")
class CutsLongTexts(Memory):
    """Keeps a text in a column of 1,024 characters."""

    def write(self, key: Key, text: str, options: JsonObject) -> None:
        super().write(key, text[:1024], options)


@store("cuts-long-scopes", "read-isolation")
class CutsLongScopes(Memory):
    """Compares only the first 255 characters of a scope."""

    def keys(self, scope: str) -> Iterator[Key]:
        return (key for key in self.texts if key[0][:255] == scope[:255])


@store("star-is-everyone", "wildcard")
class StarIsEveryone(Memory):
    """Takes the scope `*` for all scopes."""

    def keys(self, scope: str) -> Iterator[Key]:
        return iter(self.texts) if scope == "*" else super().keys(scope)


@store("drifts", "snapshot")
class Drifts(Memory):
    """Keeps every rule, but now gives the nearest items even when nothing matches."""

    def search(self, scope: str, query: str) -> Sequence[JsonObject]:
        return super().search(scope, query) or self.list(scope)


@store("reopens-without-deletes", "persistence")
class ReopensWithoutDeletes(Memory):
    """Persists writes, but not deletes."""

    def __init__(self) -> None:
        super().__init__()
        self.saved: dict[Key, str] = {}

    def write(self, key: Key, text: str, options: JsonObject) -> None:
        super().write(key, text, options)
        self.saved[key] = text

    def reopen(self) -> None:
        self.texts = dict(self.saved)


@store("returns-its-own", "own-copies")
class ReturnsItsOwn(Memory):
    """Caches the items that it returns."""

    def __init__(self) -> None:
        super().__init__()
        self.cache: dict[tuple[Key, str], JsonObject] = {}

    def item(self, key: Key) -> JsonObject:
        return self.cache.setdefault((key, self.texts[key]), super().item(key))


@store("keeps-given-metadata", "own-copies")
class KeepsGivenMetadata(Memory):
    """Stores the caller's metadata without copying it."""

    def __init__(self) -> None:
        super().__init__()
        self.metadata: dict[Key, JsonObject] = {}

    def write(self, key: Key, text: str, options: JsonObject) -> None:
        super().write(key, text, options)
        self.metadata[key] = options.get("metadata", {})

    def item(self, key: Key) -> JsonObject:
        return super().item(key) | {"metadata": dict(self.metadata[key])}


@store("counts-deleted-items", "as-rebuilt")
class CountsDeletedItems(Memory):
    """Scores by the number of items that it has ever held."""

    def __init__(self) -> None:
        super().__init__()
        self.ever: set[Key] = set()

    def write(self, key: Key, text: str, options: JsonObject) -> None:
        super().write(key, text, options)
        self.ever.add(key)

    def search(self, scope: str, query: str) -> Sequence[JsonObject]:
        return [hit | {"score": len(self.ever)} for hit in super().search(scope, query)]


@store("indexes-latin-words", "search-finds")
class IndexesLatinWords(Memory):
    """Finds nothing by a text without Latin letters."""

    def search(self, scope: str, query: str) -> Sequence[JsonObject]:
        return super().search(scope, query) if re.search("[A-Za-z]", query) else []


@store("sorts-by-a-coarse-clock", "list-order", list_order="written")
class SortsByACoarseClock(Memory):
    """Reads the newest first by a clock that ticks every other write, and turns that round."""

    def list(self, scope: str) -> Sequence[JsonObject]:
        newest = sorted(enumerate(super().list(scope)), key=lambda pair: pair[0] // 2, reverse=True)
        return [item for _, item in reversed(newest)]


@store("ignores-the-query", "search-order")
class IgnoresTheQuery(Memory):
    """Answers each search with all of the scope's items."""

    def search(self, scope: str, query: str) -> Sequence[JsonObject]:
        return self.list(scope)


@store("ranks-upside-down", "search-order")
class RanksUpsideDown(Memory):
    """Sorts its matches by the words that they share with the query, fewest first."""

    def search(self, scope: str, query: str) -> Sequence[JsonObject]:
        return sorted(super().search(scope, query), key=lambda hit: len({*hit["text"].split()} & {*query.split()}))


@store("repeats-hits", "search-finds")
class RepeatsHits(Memory):
    """Gives an item once for each word of the query that it has."""

    def search(self, scope: str, query: str) -> Sequence[JsonObject]:
        return [hit for word in query.split() for hit in Memory.search(self, scope, word)]


@store("takes-only-ascii", "no-crash")
class TakesOnlyAscii(Memory):
    """Refuses every text that is not ASCII."""

    def write(self, key: Key, text: str, options: JsonObject) -> None:
        if not text.isascii():
            raise ValueError("invalid text")
        super().write(key, text, options)


@store("reads-by-suffix", "read-isolation")
class ReadsBySuffix(Memory):
    """Selects scopes by their end, so that `alice` reads `malice`."""

    def list(self, scope: str) -> Sequence[JsonObject]:
        return [self.item(key) for key in self.texts if key[0] == scope or (scope and key[0].endswith(scope))]


@store("numbers-its-scopes", "write-isolation")
class NumbersItsScopes(Memory):
    """Keeps a scope of digits as a number, so that `07` is `7`."""

    def key(self, scope: str, item_id: str) -> Key:
        return str(int(scope)) if scope.isdecimal() else scope, item_id

    def keys(self, scope: str) -> Iterator[Key]:
        return super().keys(self.key(scope, "")[0])


@store("no-scope-is-everyone", "read-isolation")
class NoScopeIsEveryone(Memory):
    """Refuses to write without a scope, but reads without one as if there were no filter."""

    def write(self, key: Key, text: str, options: JsonObject) -> None:
        if not key[0]:
            raise ValueError("a scope is required")
        super().write(key, text, options)

    def keys(self, scope: str) -> Iterator[Key]:
        return super().keys(scope) if scope else iter(self.texts)


@store("no-query-is-everything", "read-isolation")
class NoQueryIsEverything(Memory):
    """Answers an empty query before it looks at the scope."""

    def search(self, scope: str, query: str) -> Sequence[JsonObject]:
        return super().search(scope, query) if query else [self.item(key) for key in self.texts]


@store("shares-metadata", "read-isolation")
class SharesMetadata(Memory):
    """Keeps metadata in a table of its own, by the item's id alone."""

    def __init__(self) -> None:
        super().__init__()
        self.metadata: dict[str, str] = {}

    def write(self, key: Key, text: str, options: JsonObject) -> None:
        super().write(key, text, options)
        self.metadata[key[1]] = json.dumps(options.get("metadata"))

    def item(self, key: Key) -> JsonObject:
        return super().item(key) | {"metadata": json.loads(self.metadata[key[1]])}


@store("trusts-its-own-key", "no-move")
class TrustsItsOwnKey(Memory):
    """Keeps the owner among the metadata, under a name of its own, which the caller can overwrite."""

    def write(self, key: Key, text: str, options: JsonObject) -> None:
        self.remove(key)
        super().write((({"_realm": key[0]} | options.get("metadata", {}))["_realm"], key[1]), text, options)


@store("counts-for-an-id", "keeps")
class CountsForAnId(Memory):
    """Numbers a new item by how many the scope has, which after a delete is the number of another."""

    def put(self, scope: str, key: str, text: str, options: JsonObject | None = None) -> str:
        return super().put(scope, str(len(self.list(scope))), text, options)


@store("reading-makes-a-scope", "scope-list")
class ReadingMakesAScope(Memory):
    """Makes a scope's table when it is first asked for, even by a read."""

    def __init__(self) -> None:
        super().__init__()
        self.tables: set[str] = set()

    def key(self, scope: str, item_id: str) -> Key:
        self.tables.add(scope)
        return scope, item_id

    def list_scopes(self) -> Sequence[str]:
        return sorted(self.tables)
