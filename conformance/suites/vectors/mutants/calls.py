"""Faults in one of a library's other calls."""

from collections.abc import Sequence

from conformance.contracts.values import JsonObject
from conformance.reference.vectors import Store
from conformance.suites.vectors.mutants.base import Hits, Indexed, Where, store


class WithCall(Store):
    """Has one more call, for one job, as a library's adapter does."""

    job, name, chosen = "", "its async twin", False

    def library_calls(self, collection: str, job: str) -> list[str]:
        return [self.name] * (job == self.job)

    def use_library_call(self, job: str, name: str) -> None:
        self.chosen = bool(name)


@store("twin-always-raises", "no-crash")
class TwinAlwaysRaises(WithCall):
    """Its async search cannot find an event loop."""

    job = "search"

    def search(self, collection: str, vector: Sequence[float], k: int, where: Where = None) -> Hits:
        if self.chosen:
            raise RuntimeError("no running event loop")
        return super().search(collection, vector, k, where)


@store("twin-filters-late", "filtered-search")
class TwinFiltersLate(WithCall):
    """Its async search filters the k nearest."""

    job = "search"

    def search(self, collection: str, vector: Sequence[float], k: int, where: Where = None) -> Hits:
        return self.matching(super().search(collection, vector, k, None if self.chosen else where), where)


@store("update-keeps-the-vector", "overwrites")
class UpdateKeepsTheVector(WithCall):
    """`update` writes the text and the metadata."""

    job, name = "overwrite", "update"

    def write(self, collection: str, row: JsonObject) -> None:
        old = self.rows(collection)[row["id"]] if self.chosen else row
        super().write(collection, row | {"vector": old["vector"]})


@store("update-needs-metadata", "accepts")
class UpdateNeedsMetadata(WithCall):
    """`update` refuses a record without metadata, which `upsert` takes."""

    job, name = "rewrite", "update"

    def upsert(self, collection: str, records: Sequence[JsonObject]) -> None:
        if self.chosen and not all(record["metadata"] for record in records):
            raise ValueError("expected metadata")
        super().upsert(collection, records)


@store("clear-keeps-the-index", "deletes")
class ClearKeepsTheIndex(WithCall, Indexed):
    """`clear` removes the rows, but not their entries in the index."""

    job, name = "clear", "clear"

    def delete(self, collection: str, ids: Sequence[str]) -> None:
        (Store if self.chosen else Indexed).delete(self, collection, ids)


@store("deletes-before-it-embeds", "harmless-refusal")
class DeletesBeforeItEmbeds(WithCall):
    """Loses the old records when the embedder fails."""

    job, name = "write", "upsert with a failing embedder"

    def upsert(self, collection: str, records: Sequence[JsonObject]) -> None:
        if self.chosen:
            self.delete(collection, [record["id"] for record in records])
            raise RuntimeError("the embedder fails on purpose")
        super().upsert(collection, records)
