"""The learning store. Every operation reads the file afresh, and every change holds a lock across processes."""

import builtins
import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock

from conformance.contracts.learning import ACTIVE, CANDIDATE
from conformance.contracts.values import Json, JsonObject
from conformance.reference.learning.items import InvalidItem, validate
from conformance.reference.learning.storefile import read_store, write_store

LOCK_SECONDS = 60


class Store:
    def __init__(self, file_path: str | os.PathLike[str]) -> None:
        if not file_path:
            raise TypeError("file_path is required")
        # Resolved, so that a link stays a link and all names of one file share its lock.
        self.path = Path(file_path).resolve()
        read_store(self.path)

    def record(self, item: JsonObject) -> JsonObject:
        """Store the item as a candidate, whatever it says about itself."""
        candidate = self.candidate(item)
        with self.changing() as items:
            self.add(items, candidate)
        return candidate

    def adopt(self, item_id: str) -> JsonObject | None:
        item = self.get(item_id)
        if item is None or item.get("lifecycle") == ACTIVE:
            return item
        with self.changing() as items:
            if (item := _find(items, item_id)) and item.get("lifecycle") != ACTIVE:
                self.activate(items, item)
        return item

    def get(self, item_id: str) -> JsonObject | None:
        return _find(self.list(), item_id)

    def list(self) -> builtins.list[JsonObject]:
        return [item for item in read_store(self.path)["items"] if isinstance(item, dict)]

    def candidate(self, item: JsonObject) -> JsonObject:
        try:
            copy: JsonObject = json.loads(json.dumps(item, allow_nan=False))
        except (TypeError, ValueError) as error:
            raise InvalidItem(f"an item must be plain JSON: {error}") from None
        validate(copy)
        copy.pop("adoptedAt", None)
        return copy | {"id": copy.get("id") or str(uuid.uuid4()), "lifecycle": CANDIDATE, "createdAt": now()}

    def add(self, items: builtins.list[Json], candidate: JsonObject) -> None:
        if _find(items, candidate["id"]):
            raise InvalidItem(f"the store already has an item with the id {candidate['id']!r}")
        items.append(candidate)

    def activate(self, items: builtins.list[Json], item: JsonObject) -> None:
        item.update(lifecycle=ACTIVE, adoptedAt=now())

    @contextmanager
    def changing(self) -> Iterator[builtins.list[Json]]:
        """The entries, to be changed in place. Nothing is written if the block raises."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path.with_name(f".{self.path.name}.lock"), timeout=LOCK_SECONDS):
            document = read_store(self.path)
            yield document["items"]
            write_store(self.path, document)


def create_learning_store(file_path: str | os.PathLike[str]) -> Store:
    """Open a store. A missing file is an empty store, and is not created until something is recorded."""
    return Store(file_path)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _find(items: list[Json], item_id: str) -> JsonObject | None:
    return next((item for item in items if isinstance(item, dict) and item.get("id") == item_id), None)
