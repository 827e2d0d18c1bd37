"""Faults in filters."""

from collections.abc import Sequence

from conformance.contracts.values import JsonObject
from conformance.contracts.vectors import Scalar, VectorCaps
from conformance.reference.vectors import Store
from conformance.suites.vectors.mutants.base import Hits, Where, store


@store("truncates-the-operand", "filters")
class TruncatesTheOperand(Store):
    """Casts a float to the integer that it is compared with, so that 2 equals 2.5."""

    def compare(self, op: str, held: Scalar, operand: Scalar) -> bool:
        return super().compare(op, held, int(operand) if (type(held), type(operand)) == (int, float) else operand)


@store("compares-as-text", "filters")
class ComparesAsText(Store):
    """Compares the texts of values, so that 2 equals "2" and 10 is less than 9."""

    def compare(self, op: str, held: Scalar, operand: Scalar) -> bool:
        return super().compare(op, str(held), str(operand))


@store("ignores-case", "filters")
class IgnoresCase(Store):
    """Compares strings without regard to case or trailing spaces."""

    def compare(self, op: str, held: Scalar, operand: Scalar) -> bool:
        one, other = (each.lower().rstrip() if isinstance(each, str) else each for each in (held, operand))
        return super().compare(op, one, other)


@store("bounds-exclude", "filters")
class BoundsExclude(Store):
    """Takes `le` for `lt`."""

    def compare(self, op: str, held: Scalar, operand: Scalar) -> bool:
        return super().compare("lt" if op == "le" else op, held, operand)


@store("reads-three-operands", "filters")
class ReadsThreeOperands(Store):
    """Reads the first three values of an `in`."""

    def matches(self, metadata: JsonObject, where: JsonObject) -> bool:
        return super().matches(metadata, where | {"value": where["value"][:3]} if where["op"] == "in" else where)


@store("selects-one-page", "filters")
class SelectsOnePage(Store):
    """`select` gives the first 100 records."""

    def select(self, collection: str, where: Where = None) -> Hits:
        return super().select(collection, where)[:100]


@store("filters-after-top-k", "filtered-search")
class FiltersAfterTopK(Store):
    """Takes twice k of the nearest records, and only then applies the filter."""

    def search(self, collection: str, vector: Sequence[float], k: int, where: Where = None) -> Hits:
        return self.matching(super().search(collection, vector, 2 * k), where)[:k]


@store("post-filters", "enough-hits", filtering="post")
class PostFilters(Store):
    """Applies the filter to the k nearest records, and says so."""


@store("search-drops-missing-keys", "agreement")
class SearchDropsMissingKeys(Store):
    """A record without the key matches `ne` in `select`, but not in a search."""

    def search(self, collection: str, vector: Sequence[float], k: int, where: Where = None) -> Hits:
        (strict := Store(self.dimension, VectorCaps(missing="excluded"))).collections = self.collections
        return strict.search(collection, vector, k, where)


@store("delete-where-takes-one", "agreement")
class DeleteWhereTakesOne(Store):
    """`delete_where` stops at the first match."""

    def delete_where(self, collection: str, where: JsonObject) -> None:
        self.delete(collection, [row["id"] for row in self.select(collection, where)[:1]])


@store("parts-drop-missing-keys", "logic")
class PartsDropMissingKeys(Store):
    """A record without the key matches `ne` alone, but not inside another filter."""

    def matches(self, metadata: JsonObject, where: JsonObject) -> bool:
        caps = VectorCaps(missing="excluded" if "args" in where else "matches")
        return Store(self.dimension, caps).matches(metadata, where)


@store("edits-change-missing-keys", "afresh")
class EditsChangeMissingKeys(Store):
    """After its first overwrite it answers from an index of keys, which lacks the records without one."""

    def write(self, collection: str, row: JsonObject) -> None:
        if row["id"] in self.rows(collection):
            self.caps = VectorCaps(missing="excluded")
        super().write(collection, row)
