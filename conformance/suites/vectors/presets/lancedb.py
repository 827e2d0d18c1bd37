"""LanceDB in a scratch folder, without an index, so that its search is exact."""

import functools
import operator
from collections.abc import Callable, Mapping
from typing import Any

from conformance.contracts.vectors import COLUMNS
from conformance.engine.scratch import scratch_folder
from conformance.subjects.presets import from_factory
from conformance.subjects.subject import Subject
from conformance.suites.vectors.presets import chosen_metric

PACKAGES = ("lancedb",)
VARIANTS = ("local",)
_TYPES = {str: "string", int: "int64", float: "float64", bool: "bool"}


def expression(where: Any) -> Any:
    from lancedb.expr import col

    op = where["op"]
    if "args" in where:
        parts = [expression(each) for each in where["args"]]
        return ~parts[0] if op == "not" else functools.reduce(getattr(operator, f"{op}_"), parts)
    if op in ("in", "nin"):
        listed = col(where["key"]).isin(where["value"])
        return listed if op == "in" else ~listed
    return getattr(operator, op)(col(where["key"]), where["value"])


class Store:
    def __init__(self, dimension: int, metric: str, columns: dict[str, str]) -> None:
        import pyarrow

        self.metric, self.columns, self.folder = metric, columns, scratch_folder()
        vector = pyarrow.list_(pyarrow.float32(), dimension)
        self.schema = pyarrow.schema({"id": "string", "text": "string", "vector": vector, **columns})
        self.reopen()

    def reopen(self) -> None:
        import lancedb

        self.database = lancedb.connect(self.folder.name)
        self.tables: dict[str, Any] = {}

    def at(self, collection: str) -> Any:
        if collection not in self.tables:
            self.tables[collection] = self.database.create_table(collection, schema=self.schema, exist_ok=True)
        return self.tables[collection]

    def upsert(self, collection: str, records: list[Any]) -> None:
        import pyarrow

        if len({each["id"] for each in records}) < len(records):
            raise ValueError("merge_insert does not define what a batch that repeats an id does")
        rows = pyarrow.Table.from_pylist([each | each["metadata"] for each in records], self.schema)
        self.at(collection).merge_insert("id").when_matched_update_all().when_not_matched_insert_all().execute(rows)

    def get(self, collection: str, ids: list[str]) -> list[Any]:
        return self.select(collection, {"op": "in", "key": "id", "value": ids})

    def delete(self, collection: str, ids: list[str]) -> None:
        self.delete_where(collection, {"op": "in", "key": "id", "value": ids})

    def search(self, collection: str, vector: list[float], k: int, where: Any) -> list[Any]:
        query = self.at(collection).search(vector).distance_type(self.metric).limit(k)
        return self.records(query.where(expression(where), prefilter=True) if where else query)

    def select(self, collection: str, where: Any) -> list[Any]:
        return self.records(self.at(collection).search().where(expression(where)).limit(None))

    def delete_where(self, collection: str, where: Any) -> None:
        self.at(collection).delete(expression(where))

    def count(self, collection: str) -> Any:
        return self.at(collection).count_rows()

    def close(self) -> None:
        self.folder.cleanup()

    def records(self, query: Any) -> list[Any]:
        return [
            {key: row[key] for key in ("id", "text", "vector")}
            | {"metadata": {key: row[key] for key in self.columns}, "score": row.get("_distance")}
            for row in query.to_list()
        ]


def local(metric: str, columns: dict[str, str]) -> Callable[[int], Store]:
    import lancedb  # noqa: F401  (off the first case's clock)

    return lambda dimension: Store(dimension, metric, columns)


def build(variant: str, *, overrides: Mapping[str, object]) -> Subject:
    metric, columns = chosen_metric(overrides, "l2"), {key: _TYPES[kind] for key, kind in COLUMNS.items()}
    capabilities = {"metric": metric, "score": "distance", "columns": "typed", "scratch": True}
    return from_factory("vectors", capabilities, local, metric, columns)
