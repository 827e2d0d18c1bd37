"""An exact vector store on NumPy, held in the process. It also serves as a test double: `Store(384)`."""

import json
import math
import operator
import threading
from collections.abc import Iterable, Sequence
from functools import partial
from types import SimpleNamespace

import numpy as np
from numpy.typing import NDArray

from conformance.contracts.values import JsonObject
from conformance.contracts.vectors import Scalar, VectorCaps

Floats = NDArray[np.float64]
Rows = dict[str, JsonObject]
_DEFAULTS = VectorCaps()


class Store:
    """Threads may share it. It copies what it is given and what it gives, and a refused call changes nothing."""

    def __init__(self, dimension: int, caps: VectorCaps = _DEFAULTS) -> None:
        self.dimension, self.caps = dimension, caps
        self.collections: dict[str, Rows] = {}
        self.lock = threading.RLock()

    def upsert(self, collection: str, records: Sequence[JsonObject]) -> None:
        rows = [self.checked(record) for record in records]
        if len({row["id"] for row in rows}) < len(rows):
            raise ValueError("the batch repeats an id; send each record once")
        with self.lock:
            for row in rows:
                self.write(collection, row)

    def add(self, collection: str, records: Sequence[JsonObject]) -> None:
        with self.lock:
            if taken := [record["id"] for record in records if record["id"] in self.rows(collection)]:
                raise ValueError(f"the id {taken[0]!r} is taken; use upsert to overwrite it")
            self.upsert(collection, records)

    def get(self, collection: str, ids: Sequence[str]) -> list[JsonObject]:
        with self.lock:
            rows = self.rows(collection)
            return [_copy(rows[each]) for each in dict.fromkeys(ids) if each in rows]

    def delete(self, collection: str, ids: Sequence[str]) -> None:
        with self.lock:
            for each in ids:
                self.rows(collection).pop(each, None)

    def search(
        self, collection: str, vector: Sequence[float], k: int, where: JsonObject | None = None
    ) -> list[JsonObject]:
        if k < 1:
            raise ValueError(f"k is {k}; ask for at least one hit")
        with self.lock:
            rows, query = self.indexed(collection), np.array(self.checked_vector(vector))
        if where and self.caps.filtering == "post":
            rows = [row for row, _ in self.nearest(rows, query, self.caps.fetch_k or k)]
        best = self.nearest(self.matching(rows, where), query, k)
        return [_copy(row) | {"score": self.score(distance)} for row, distance in best]

    def select(self, collection: str, where: JsonObject | None = None) -> list[JsonObject]:
        with self.lock:
            return [_copy(row) for row in self.matching(self.rows(collection).values(), where)]

    def delete_where(self, collection: str, where: JsonObject) -> None:
        with self.lock:
            self.delete(collection, [row["id"] for row in self.matching(self.rows(collection).values(), where)])

    def count(self, collection: str) -> int:
        with self.lock:
            return len(self.rows(collection))

    def reopen(self) -> None:
        with self.lock:
            self.collections = json.loads(self.dump())

    def close(self) -> None:
        with self.lock:
            self.collections = {}

    def dump(self) -> str:
        return json.dumps(self.collections)

    def rows(self, collection: str) -> Rows:
        return self.collections.setdefault(collection, {})

    def indexed(self, collection: str) -> list[JsonObject]:
        """The rows that a search looks at."""
        return list(self.rows(collection).values())

    def write(self, collection: str, row: JsonObject) -> None:
        rows = self.rows(collection)
        kept = rows[row["id"]]["metadata"] if self.caps.upsert == "merge" and row["id"] in rows else {}
        rows[row["id"]] = row | {"metadata": kept | row["metadata"]}

    def checked(self, record: JsonObject) -> JsonObject:
        metadata = dict(record.get("metadata") or {})
        for key, value in metadata.items():
            if not isinstance(value, Scalar):
                raise ValueError(f"the metadata {key!r} is {value!r}; use a string, a number or a boolean")
        vector = self.checked_vector(record["vector"])
        return {"id": record["id"], "vector": vector, "text": record.get("text", ""), "metadata": metadata}

    def checked_vector(self, vector: Sequence[float]) -> list[float]:
        if len(vector) != self.dimension:
            raise ValueError(f"the vector has {len(vector)} values; this store takes {self.dimension}")
        if not all(map(math.isfinite, vector)):
            raise ValueError("the vector holds NaN or infinity; use finite numbers")
        if self.caps.metric == "cosine" and not any(vector):
            raise ValueError("a zero vector has no cosine; leave it out, or use another metric")
        return [float(value) for value in vector]

    def nearest(self, rows: list[JsonObject], query: Floats, k: int) -> list[tuple[JsonObject, float]]:
        distances = self.distances(np.array([row["vector"] for row in rows]).reshape(-1, self.dimension), query)
        return [(rows[index], float(distances[index])) for index in np.argsort(distances, kind="stable")[:k]]

    def distances(self, matrix: Floats, query: Floats) -> Floats:
        found: Floats
        if self.caps.metric == "l2":
            found = np.linalg.norm(matrix - query, axis=1)
        elif self.caps.metric == "dot":
            found = -(matrix @ query)
        else:
            found = 1 - matrix @ query / (np.linalg.norm(matrix, axis=1) * np.linalg.norm(query))
        return found

    def score(self, distance: float) -> float:
        if self.caps.score == "distance":
            return distance
        return 1 - distance if self.caps.metric == "cosine" else -distance

    def matching(self, rows: Iterable[JsonObject], where: JsonObject | None) -> list[JsonObject]:
        if where is None:
            return list(rows)
        self.check_filter(where)
        return [row for row in rows if self.matches(row["metadata"], where)]

    def check_filter(self, where: JsonObject) -> None:
        if where.get("op") not in self.caps.operators:
            raise ValueError(f"there is no operator {where.get('op')!r}; use {', '.join(self.caps.operators)}")
        if where["op"] == "not" and len(where["args"]) != 1:
            raise ValueError("`not` takes one filter; join several with `and` or `or`")
        for part in where.get("args", ()):
            self.check_filter(part)

    def matches(self, metadata: JsonObject, where: JsonObject) -> bool:
        if (op := where["op"]) in ("and", "or", "not"):
            parts = [self.matches(metadata, part) for part in where["args"]]
            return all(parts) if op == "and" else any(parts) if op == "or" else not parts[0]
        if where["key"] not in metadata:
            return op in ("ne", "nin") and self.caps.missing != "excluded"
        held, operand = metadata[where["key"]], where["value"]
        if op in ("eq", "ne", "in", "nin"):
            operands = operand if op in ("in", "nin") else [operand]
            return any(self.compare("eq", held, each) for each in operands) == (op in ("eq", "in"))
        return self.compare(op, held, operand)

    def compare(self, op: str, held: Scalar, operand: Scalar) -> bool:
        """Strings, booleans and numbers compare only among themselves."""
        alike = type(held) is type(operand) or all(
            isinstance(held, kind) == isinstance(operand, kind) for kind in (str, bool)
        )
        return alike and bool(getattr(operator, op)(held, operand))


def open_vectors(dimension: int) -> Store:
    return Store(dimension)


def for_capabilities(caps: VectorCaps) -> SimpleNamespace:
    return SimpleNamespace(open_vectors=partial(Store, caps=caps))


def _copy(row: JsonObject) -> JsonObject:
    return row | {"vector": list(row["vector"]), "metadata": dict(row["metadata"])}
