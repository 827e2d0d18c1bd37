"""The pool-health fixture, in A3S's format: limits and lists of fields."""

from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from conformance.contracts.pool import Health, Identity, PoolInfo, Scheduler
from conformance.contracts.values import Foreign, JsonObject
from conformance.engine import codec
from conformance.engine.fixtures import find_fixtures

AggregateField = Literal[
    "sampleCount",
    "maxLocalReserved",
    "maxSchedulerActive",
    "maxSchedulerPending",
    "admitted",
    "released",
    "cancelled",
    "rejected",
]
CONTRACT_KEYS = frozenset(
    field.encode_name for kind in (Health, PoolInfo, Identity, Scheduler) for field in msgspec.structs.fields(kind)
)


class Limits(Foreign):
    """The part of a fixture that checks read."""

    sample_limit: Annotated[int, Meta(ge=1, le=1000)]
    max_concurrency: Annotated[int, Meta(ge=1)]
    required_snapshot_fields: tuple[str, ...]
    required_identity_fields: tuple[str, ...]
    aggregate_fields: Annotated[tuple[AggregateField, ...], Meta(min_length=1)]
    forbidden_fields: Annotated[tuple[str, ...], Meta(min_length=1)]

    def __post_init__(self) -> None:
        if len(set(self.aggregate_fields)) < len(self.aggregate_fields):
            raise ValueError("aggregate_fields names a field twice; keep one")
        needed = {*CONTRACT_KEYS, *self.required_snapshot_fields, *self.required_identity_fields}
        for field in self.forbidden_fields:
            if field in needed or field in self.aggregate_fields:
                raise ValueError(f'forbidden_fields has "{field}", which snapshots or the aggregate need; remove it')


class Fixture(Limits):
    schema_version: Literal[1]
    report_schema_version: Literal[1]
    fixture_id: Annotated[str, Meta(min_length=1)]

    @property
    def limits(self) -> Limits:
        return Limits(*(getattr(self, field) for field in Limits.__struct_fields__))


def is_fixture(data: JsonObject) -> bool:
    """Two marks are enough, so that one with a field missing is reported and not passed over."""
    return len(data.keys() & set(Limits.__struct_fields__)) >= 2


def load_fixture(path: Path) -> Fixture:
    return codec.read(path, Fixture)


def load_fixtures(folder: Path | None) -> list[Fixture]:
    return [load_fixture(path) for path in find_fixtures(folder, "pool-health fixture", is_fixture)]
