"""What the mutants share."""

from collections.abc import Callable, Sequence
from functools import partial
from types import SimpleNamespace
from typing import Any

from conformance.contracts.values import JsonObject
from conformance.contracts.vectors import VectorCaps
from conformance.engine.mutant import mutant
from conformance.reference.vectors import Rows, Store

Hits = list[JsonObject]
Where = JsonObject | None


def store(name: str, check: str, **declared: Any) -> Callable[[type[Store]], type[Store]]:
    def register(kind: type[Store]) -> type[Store]:
        subject = SimpleNamespace(open_vectors=partial(kind, caps=VectorCaps(**declared)), __doc__=kind.__doc__)
        mutant(f"vectors-{name}", f"vectors.{check}", scratch=True, **declared)(subject)
        return kind

    return register


class Indexed(Store):
    """Searches an index that is kept beside the rows."""

    def index(self, collection: str) -> Rows:
        return self.rows(f"index of {collection}")

    def indexed(self, collection: str) -> Hits:
        return list(self.index(collection).values())

    def write(self, collection: str, row: JsonObject) -> None:
        super().write(collection, row)
        self.index(collection)[row["id"]] = row

    def delete(self, collection: str, ids: Sequence[str]) -> None:
        super().delete(collection, ids)
        super().delete(f"index of {collection}", ids)
