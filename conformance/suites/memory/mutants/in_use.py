"""Faults in filters, pages, async twins and metadata, and those that show when the surroundings change."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from datetime import datetime

from conformance.contracts.values import JsonObject
from conformance.reference.memory import FilteringMemory, Key, Memory
from conformance.suites.memory.mutants import store


@store("twin-forgets-the-scope", "write-isolation")
class TwinForgetsTheScope(Memory):
    """Its async delete takes the id from every scope."""

    async def adelete(self, scope: str, item_id: str) -> None:
        for key in [key for key in self.texts if key[1] == item_id]:
            self.remove(key)


@store("twin-always-raises", "no-crash")
class TwinAlwaysRaises(Memory):
    """Its async search needs a client that was never set up."""

    async def asearch(self, scope: str, query: str) -> Sequence[JsonObject]:
        raise RuntimeError("no async client")


@store("filter-skips-falsy", "filters")
class FilterSkipsFalsy(FilteringMemory):
    """Drops a condition whose value is 0, false or empty."""

    def matches(self, key: Key, where: JsonObject) -> bool:
        return super().matches(key, {name: value for name, value in where.items() if value})


@store("filters-after-ranking", "filters")
class FiltersAfterRanking(FilteringMemory):
    """Takes the ten best, and only then applies the filter."""

    def search_where(self, scope: str, query: str, where: JsonObject) -> Sequence[JsonObject]:
        return [hit for hit in self.search(scope, query)[::-1][:10] if self.matches((scope, hit["id"]), where)]


@store("filter-replaces-the-scope", "read-isolation")
class FilterReplacesTheScope(FilteringMemory):
    """Merges the caller's filter over its own, so that a `user_id` in it wins."""

    def list_where(self, scope: str, where: JsonObject) -> Sequence[JsonObject]:
        rest = {name: value for name, value in where.items() if name != "user_id"}
        return super().list_where(where.get("user_id", scope), rest)


@store("deletes-everyones-matches", "write-isolation")
class DeletesEveryonesMatches(FilteringMemory):
    """A delete by filter leaves the scope out."""

    def delete_where(self, scope: str, where: JsonObject) -> None:
        for key in [key for key in self.texts if self.matches(key, where)]:
            self.remove(key)


@store("filter-compares-keys-only", "filters", filter_values="any")
class FilterComparesKeysOnly(FilteringMemory):
    """An object in a filter matches any object with those keys."""

    def matches(self, key: Key, where: JsonObject) -> bool:
        held = self.metadata[key]
        return all(
            value.keys() == held[name].keys()
            if isinstance(value, dict) and isinstance(held.get(name), dict)
            else FilteringMemory.matches(self, key, {name: value})
            for name, value in where.items()
        )


@store("filter-hashes-its-values", "filter-values", filter_values="any")
class FilterHashesItsValues(FilteringMemory):
    """Looks a filter up in a cache, and so takes no list or object."""

    def matches(self, key: Key, where: JsonObject) -> bool:
        if any(isinstance(value, list | dict) for value in where.values()):
            raise ValueError("a filter's values must be hashable")
        return super().matches(key, where)


@store("splits-at-spaces-only", "search-words", finds="words")
class SplitsAtSpacesOnly(Memory):
    """Indexes a word together with the punctuation that touches it."""

    def write(self, key: Key, text: str, options: JsonObject) -> None:
        super().write(key, text, options)
        self.index[key] &= set(text.casefold().split())


@store("pages-all-scopes", "paging")
class PagesAllScopes(FilteringMemory):
    """Cuts the page from all items, and only then keeps the scope's."""

    def list_page(self, scope: str, limit: int, offset: int) -> Sequence[JsonObject]:
        return [self.item(key) for key in [*self.texts][offset : offset + limit] if key[0] == scope]


@store("stamps-the-callers-metadata", "arguments")
class StampsTheCallersMetadata(Memory):
    """Adds the owner to the very dict that it was given."""

    def write(self, key: Key, text: str, options: JsonObject) -> None:
        options.get("metadata", {})["owner"] = key[0]
        super().write(key, text, options)


@store("copies-one-level", "own-copies")
class CopiesOneLevel(FilteringMemory):
    """Gives a shallow copy of its metadata, whose lists and objects are still its own."""

    def item(self, key: Key) -> JsonObject:
        return super().item(key) | {"metadata": dict(self.metadata[key])}


@store("rewrites-dates", "keeps")
class RewritesDates(FilteringMemory):
    """Reads a text in the metadata as a date if it can, and gives it back in a form of its own."""

    def item(self, key: Key) -> JsonObject:
        metadata = deepcopy(self.metadata[key])
        for name, value in metadata.items():
            with suppress(TypeError, ValueError):
                metadata[name] = datetime.fromisoformat(value).isoformat()
        return super().item(key) | {"metadata": metadata}


@store("deletes-before-it-embeds", "failed-write")
class DeletesBeforeItEmbeds(Memory):
    """Removes the old item, and then asks the embedder."""

    failing = False

    def fail_embedder(self, failing: bool) -> None:
        self.failing = failing

    def write(self, key: Key, text: str, options: JsonObject) -> None:
        self.remove(key)
        if self.failing:
            raise RuntimeError("the embedder is down")
        super().write(key, text, options)


@store("stores-before-it-embeds", "failed-write")
class StoresBeforeItEmbeds(DeletesBeforeItEmbeds):
    """Stores the new text, and then asks the embedder."""

    def write(self, key: Key, text: str, options: JsonObject) -> None:
        try:
            super().write(key, text, options)
        finally:
            self.texts[key] = text


@store("clears-the-ownerless", "write-isolation")
class ClearsTheOwnerless(Memory):
    """Clearing a scope also takes the items that another client wrote without an owner."""

    other = False

    def act_as_other_client(self, other: bool) -> None:
        self.other = other

    def key(self, scope: str, item_id: str) -> Key:
        return "" if self.other else f"user:{scope}", item_id

    def keys(self, scope: str) -> Iterator[Key]:
        return super().keys(self.key(scope, "")[0])

    def clear(self, scope: str) -> None:
        for key in (*self.keys(scope), *super().keys("")):
            self.remove(key)
