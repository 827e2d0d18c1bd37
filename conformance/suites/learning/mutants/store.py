"""Learning stores with one fault each."""

import builtins
from collections.abc import Iterator
from contextlib import contextmanager

from conformance.contracts.learning import ACTIVE
from conformance.contracts.values import Json, JsonObject
from conformance.reference.learning import Store
from conformance.reference.learning.store import now
from conformance.suites.learning.mutants.core import part_mutant


class Lenient(Store):
    """Not a fault in itself: it accepts anything where a list of terms belongs."""

    def candidate(self, item: JsonObject) -> JsonObject:
        checked = {"keywordGroups": item["trigger"]["keywordGroups"]}
        return super().candidate(item | {"trigger": checked}) | {"trigger": item["trigger"]}


class Replacing(Store):
    """Not a fault in itself: a repeated id replaces the item that had it."""

    def add(self, items: list[Json], candidate: JsonObject) -> None:
        items[:] = [*(item for item in items if item["id"] != candidate["id"]), candidate]


@part_mutant("store-writes-ascii", "learning.no-crash")
class WritesAscii(Store):
    """Writes statements in an encoding that cannot hold them all."""

    def add(self, items: list[Json], candidate: JsonObject) -> None:
        candidate["statement"].encode("cp1252")
        super().add(items, candidate)


@part_mutant("store-waits-for-item", "learning.terminates")
class WaitsForItem(Store):
    """Adopting an unknown id waits for another writer to record it."""

    def adopt(self, item_id: str) -> JsonObject | None:
        while not self.get(item_id):
            pass
        return super().adopt(item_id)


@part_mutant("keeps-duplicate-ids", "learning.unique-ids")
class KeepsDuplicateIds(Store):
    """Appends an item whose id is taken."""

    def add(self, items: list[Json], candidate: JsonObject) -> None:
        items.append(candidate)


@part_mutant("honours-lifecycle", "learning.recording-never-activates")
class HonoursLifecycle(Store):
    """Keeps a `lifecycle` that the caller supplied."""

    def candidate(self, item: JsonObject) -> JsonObject:
        return super().candidate(item) | {key: item[key] for key in item.keys() & {"lifecycle"}}


@part_mutant("headless-activates", "learning.recording-never-activates")
class HeadlessActivates(Store):
    """Activates what a headless run records, since nobody is there to adopt it."""

    def candidate(self, item: JsonObject) -> JsonObject:
        return super().candidate(item) | ({"lifecycle": ACTIVE} if item.get("surface") == "headless" else {})


@part_mutant("trims-statements", "learning.record")
class TrimsStatements(Store):
    """Stores the statement trimmed."""

    def candidate(self, item: JsonObject) -> JsonObject:
        return super().candidate(item | {"statement": item["statement"].strip()})


@part_mutant("replaces-equal-statement", "learning.record")
class ReplacesEqualStatement(Store):
    """Drops an earlier item with the same statement, whatever its scope."""

    def add(self, items: list[Json], candidate: JsonObject) -> None:
        super().add(items, candidate)
        items[:-1] = [item for item in items[:-1] if item["statement"] != candidate["statement"]]


@part_mutant("adopts-all", "learning.adopt")
class AdoptsAll(Store):
    """`adopt` activates every item."""

    def activate(self, items: list[Json], item: JsonObject) -> None:
        for each in items:
            super().activate(items, each)


@part_mutant("adopts-by-prefix", "learning.adopt")
class AdoptsByPrefix(Store):
    """`adopt` takes the first id that starts with the one given."""

    def adopt(self, item_id: str) -> JsonObject | None:
        return super().adopt(next((item["id"] for item in self.list() if item["id"].startswith(item_id)), item_id))


@part_mutant("remembers-misses", "learning.get")
class RemembersMisses(Store):
    """A handle that did not find an id never looks for it again."""

    missing: frozenset[str] = frozenset()

    def adopt(self, item_id: str) -> JsonObject | None:
        return Store(self.path).adopt(item_id)

    def get(self, item_id: str) -> JsonObject | None:
        if item_id in self.missing or (item := super().get(item_id)) is None:
            self.missing |= {item_id}
            return None
        return item


@part_mutant("get-returns-nothing", "learning.get")
class GetReturnsNothing(Store):
    """`get` returns nothing."""

    def adopt(self, item_id: str) -> JsonObject | None:
        return Store(self.path).adopt(item_id)

    def get(self, item_id: str) -> JsonObject | None:
        return None


@part_mutant("caches-items", "learning.persists")
class CachesItems(Store):
    """A handle rereads the file only after its own writes."""

    cached: builtins.list[JsonObject] | None = None

    def list(self) -> builtins.list[JsonObject]:
        self.cached = super().list() if self.cached is None else self.cached
        return self.cached

    @contextmanager
    def changing(self) -> Iterator[builtins.list[Json]]:
        self.cached = None
        with super().changing() as items:
            yield items


@part_mutant("restamps-adoption", "learning.adoption-time")
class RestampsAdoption(Store):
    """Adopting again replaces the time of the first adoption."""

    def adopt(self, item_id: str) -> JsonObject | None:
        if super().adopt(item_id):
            with self.changing() as items:
                next(item for item in items if item["id"] == item_id)["adoptedAt"] = now()
        return self.get(item_id)
