"""Faults between collections."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

from conformance.contracts.values import JsonObject
from conformance.reference.vectors import Rows, Store
from conformance.suites.vectors.mutants.base import Hits, Where, store


@store("ids-shared-by-collections", "isolation")
class IdsSharedByCollections(Store):
    """Keeps all collections in one table whose key is the id alone."""

    def write(self, collection: str, row: JsonObject) -> None:
        super().write(next((name for name, rows in self.collections.items() if row["id"] in rows), collection), row)


@store("deletes-everywhere", "isolation")
class DeletesEverywhere(Store):
    """Deletes an id from every collection."""

    def delete(self, collection: str, ids: Sequence[str]) -> None:
        for name in self.collections:
            super().delete(name, ids)


@store("searches-by-prefix", "isolation")
class SearchesByPrefix(Store):
    """Searches every collection whose name begins with the one that was asked."""

    def indexed(self, collection: str) -> Hits:
        return [row for name, rows in self.collections.items() if name.startswith(collection) for row in rows.values()]


class Renaming(Store):
    """Makes a table's name of a collection's."""

    table: Any

    def rows(self, collection: str) -> Rows:
        return super().rows(type(self).table(collection))


@store("folds-names", "isolation")
class FoldsNames(Renaming):
    """Takes `Acme` and `acme` for one collection."""

    table = str.lower


@store("mends-names", "isolation")
class MendsNames(Renaming):
    """Writes a dot in a name as a hyphen."""

    table = partial(re.sub, r"\.", "-")


@store("cuts-names", "isolation")
class CutsNames(Renaming):
    """Keeps 63 characters of a name."""

    table = "{:.63}".format


@store("no-name-is-all", "isolation")
class NoNameIsAll(Store):
    """Takes the empty name for no condition, and searches every collection."""

    def indexed(self, collection: str) -> Hits:
        names = [collection] if collection else self.collections
        return [row for name in names for row in self.rows(name).values()]


@store("metadata-names-the-owner", "isolation")
class MetadataNamesTheOwner(Store):
    """Keeps the owner among the metadata, where the caller's own key overrides it."""

    def write(self, collection: str, row: JsonObject) -> None:
        owner = ({"tenant_id": collection} | row["metadata"])["tenant_id"]
        super().write(owner, row)


@store("filter-names-the-owner", "isolation")
class FilterNamesTheOwner(Store):
    """Merges the caller's filter over its own condition on the owner."""

    def search(self, collection: str, vector: Sequence[float], k: int, where: Where = None) -> Hits:
        if where and (where["op"], where.get("key")) == ("eq", "_shelf"):
            collection, where = where["value"], None
        return super().search(collection, vector, k, where)
