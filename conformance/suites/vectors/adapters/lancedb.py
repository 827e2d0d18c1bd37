"""A connection to LanceDB."""

import functools
import importlib.util
import operator
from typing import Any

from conformance.suites.recognising import Recogniser
from conformance.suites.vectors.adapters.databases import Databases, database_of, in_pages, is_client

# The contract's `columns=typed`, in Arrow's types.
FIELDS = {"tenant": "string", "tag": "string", "n": "int64", "x": "float64", "flag": "bool"}
SIGNS = {"eq": "=", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">=", "in": "IN", "nin": "NOT IN"}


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


def sql(where: Any) -> str:
    op = where["op"]
    if "args" in where:
        parts = [sql(each) for each in where["args"]]
        return f"(NOT {parts[0]})" if op == "not" else "(" + f" {op.upper()} ".join(parts) + ")"
    values = where["value"] if op in ("in", "nin") else [where["value"]]
    literals = ", ".join(
        "'" + each.replace("'", "''") + "'" if isinstance(each, str) else repr(each) for each in values
    )
    return f"({where['key']} {SIGNS[op]} {f'({literals})' if op in ('in', 'nin') else literals})"


@functools.cache
def has_expressions() -> bool:
    return bool(importlib.util.find_spec("lancedb.expr"))


class Lance(Databases):
    calls = {
        "write": ("merge_insert and optimize",),
        "insert": ("add", "add by another client"),
        "overwrite": ("update",),
        "delete": ("delete by SQL",),
        "clear": ("drop_table",),
        "search": ("search by SQL",),
        "select": ("search by SQL", "search in pages"),
        "delete_where": ("delete by SQL",),
    }

    def schema(self) -> Any:
        import pyarrow

        vector = pyarrow.list_(pyarrow.float32(), self.dimension)
        return pyarrow.schema({"id": "string", "text": "string", "vector": vector, **FIELDS})

    def open(self, client: Any, name: str) -> Any:
        return client.create_table(name, schema=self.schema(), exist_ok=True)

    def remove(self, name: str) -> None:
        self.client.drop_table(name)

    @staticmethod
    def names(client: Any) -> list[str]:
        return list(client.list_tables().tables if hasattr(client, "list_tables") else client.table_names(limit=10_000))

    def library_calls(self, collection: str, job: str) -> list[str]:
        calls = super().library_calls(collection, job)
        return [each for each in calls if "optimize" not in each or self.offers(collection, "optimize")]

    def condition(self, job: str, where: Any) -> Any:
        return expression(where) if has_expressions() and "SQL" not in self.chosen.get(job, "") else sql(where)

    def upsert(self, collection: str, records: list[Any]) -> None:
        import pyarrow

        if len({each["id"] for each in records}) < len(records):
            raise ValueError("merge_insert does not define what a batch that repeats an id does")
        table, call = self.table(collection), self.chosen.get("write", "")
        rows = pyarrow.Table.from_pylist([each | each["metadata"] for each in records], self.schema())
        if call == "update":
            for row in rows.to_pylist():
                table.update(sql({"op": "eq", "key": "id", "value": row.pop("id")}), row)
        elif "another" in call:
            self.other_client().open_table(table.name).add(rows)
            table.checkout_latest()  # it documents that it does not look for another's writes
        elif call == "add":
            table.add(rows)
        else:
            table.merge_insert("id").when_matched_update_all().when_not_matched_insert_all().execute(rows)
        if "optimize" in call:
            table.optimize()
        # An index is made of the first records, and later ones lie beside it.
        if (kind := self.options.get("scalar_index")) and records and not table.list_indices():
            for column in [each for each in FIELDS if (kind, each) != ("BITMAP", "x")]:  # a bitmap takes no floats
                table.create_scalar_index(column, index_type=kind)

    def get(self, collection: str, ids: list[str]) -> list[Any]:
        wanted = self.condition("get", {"op": "in", "key": "id", "value": ids})
        return records_of(self.table(collection).search().where(wanted).limit(None))

    def delete(self, collection: str, ids: list[str]) -> None:
        if self.chosen.get("delete") == "drop_table":
            self.clear(collection)
        else:
            self.table(collection).delete(self.condition("delete", {"op": "in", "key": "id", "value": ids}))

    def search(self, collection: str, vector: list[float], k: int, where: Any) -> list[Any]:
        query = self.table(collection).search(vector).limit(k)
        query = (query.distance_type if hasattr(query, "distance_type") else query.metric)(metric_of(self.database))
        return records_of(query.where(self.condition("search", where), prefilter=True) if where else query)

    def select(self, collection: str, where: Any) -> list[Any]:
        def query() -> Any:
            return self.table(collection).search().where(self.condition("select", where))

        if "pages" in self.chosen.get("select", ""):
            return in_pages(lambda offset, limit: records_of(query().offset(offset).limit(limit)))
        return records_of(query().limit(None))

    def delete_where(self, collection: str, where: Any) -> None:
        self.table(collection).delete(self.condition("delete_where", where))

    def count(self, collection: str) -> Any:
        return self.table(collection).count_rows()


def records_of(query: Any) -> list[Any]:
    return [
        {key: row[key] for key in ("id", "text", "vector")}
        | {"metadata": {key: row[key] for key in FIELDS}, "score": row.get("_distance")}
        for row in query.to_list()
    ]


def metric_of(made: Any) -> Any:
    return database_of(made).options.get("metric", "l2")


def _documented(made: Any) -> dict[str, object]:
    return {"metric": metric_of(made), "score": "distance", "columns": "typed"}


RECOGNISERS = (Recogniser(is_client("lancedb", "DBConnection"), Lance, _documented),)
