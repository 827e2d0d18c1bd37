"""A vectors case: steps on the collections of one store. Any edit of its JSON that decodes is a sound history."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta, field

from conformance.contracts.values import Json, JsonObject, Value
from conformance.contracts.vectors import Operator, Scalar
from conformance.engine.limits import MAX_GENERATED, MAX_STEPS, check_total
from conformance.stateful.steps import Step

# Names that every store takes. One is another's prefix, and one matches another as a LIKE pattern.
COLLECTIONS = ("docs", "docs_a", "docs2a", "notes")
Collection = str
Name = Annotated[str, Meta(min_length=1)]
Metadata = dict[Name, Scalar]
Count = Annotated[int, Meta(ge=1, le=20_000)]
Natural = Annotated[int, Meta(ge=0)]
# Whole numbers, since those shrink. See `vector_of`.
Point = tuple[Annotated[int, Meta(ge=-(10**6), le=10**6)], ...]
Scale = Annotated[float, Meta(ge=0, le=10**6)]
COMBINING = ("and", "or", "not")
LISTING = ("in", "nin")
RANGES = ("lt", "le", "gt", "ge")
# The key of `Item.nested`. No filter asks for it.
NESTED = "extras"
PLAIN_METADATA: Metadata = {"tenant": "a"}
_MOST_NUMBERS = 50 * MAX_GENERATED


@dataclass(frozen=True, eq=False, slots=True)
class Record:
    """One write of an id. Two writes are never the same record, however alike they are."""

    id: str
    vector: list[float]
    text: str
    metadata: Metadata


def vector_of(point: Point, dimension: int, scale: float = 1.0) -> list[float]:
    """Cut or padded to the dimension. Only a scale of 0 gives the zero vector, so shrinking never drifts there."""
    head = point[:dimension] if any(point[:dimension]) else (1,)
    return [round(value * scale, 9) + 0.0 for value in head] + [0.0] * (dimension - len(head))


class Where(Value):
    op: Operator
    key: str = ""
    value: Scalar | tuple[Scalar, ...] | None = None
    args: tuple["Where", ...] = ()

    def __post_init__(self) -> None:
        if self.op in COMBINING:
            if self.key or self.value is not None or not self.args or (self.op == "not" and len(self.args) > 1):
                raise ValueError("`and` and `or` take only `args`, and `not` takes exactly one")
        elif self.args or not self.key or self.value is None or isinstance(self.value, tuple) != (self.op in LISTING):
            raise ValueError("a comparison takes `key` and `value`, which is a list for `in` and `nin` alone")
        _check_finite(self.operands)

    @property
    def operands(self) -> tuple[Scalar, ...]:
        return self.value if isinstance(self.value, tuple) else () if self.value is None else (self.value,)

    def nodes(self) -> Iterator["Where"]:
        """Each filter within it, parts before the whole."""
        for part in self.args:
            yield from part.nodes()
        yield self

    def sent(self) -> JsonObject:
        if self.args:
            return {"op": self.op, "args": [part.sent() for part in self.args]}
        return {"op": self.op, "key": self.key, "value": list(self.operands) if self.op in LISTING else self.value}


class Item(Value):
    id: Name
    point: Point = ()
    metadata: Metadata = field(default_factory=PLAIN_METADATA.copy)
    scale: Scale = 1.0
    # By default each write has a text of its own, by which it is traced.
    text: str | None = None
    # One more value of metadata, of any shape, which a store may refuse. It is in a list, since it may be null.
    nested: Annotated[tuple[Json, ...], Meta(max_length=1)] = ()

    def __post_init__(self) -> None:
        _check_finite(tuple(self.metadata.values()))


class InCollection(Step, kw_only=True):
    collection: Collection = "docs"
    # Which of a library's calls for this step is used, counted round. 0 is the usual one.
    way: Natural = 0


class Batch(InCollection):
    items: tuple[Item, ...]

    def records(self, number: int, dimension: int) -> list[Record]:
        return [
            Record(
                item.id,
                vector_of(item.point, dimension, item.scale),
                f"text {number} {index}" if item.text is None else item.text,
                item.metadata | {NESTED: item.nested[0]} if item.nested else item.metadata,
            )
            for index, item in enumerate(self.items)
        ]


class Upsert(Batch):
    pass


class Add(Batch):
    pass


class Fill(InCollection):
    """One upsert of the ids `rFIRST` and up, with random vectors."""

    count: Count
    first: Natural = 0
    seed: Natural = 0
    # A crowd lies close to this point.
    near: Point | None = None
    # The records take these in turn.
    metadata: tuple[Metadata, ...] = ()

    def __post_init__(self) -> None:
        _check_finite(tuple(value for each in self.metadata for value in each.values()))

    def records(self, number: int, dimension: int) -> list[Record]:
        draw, metadata = random.Random(self.seed).random, self.metadata or (PLAIN_METADATA,)
        centre, width = ([0.0] * dimension, 10) if self.near is None else (vector_of(self.near, dimension), 0.5)
        return [
            Record(
                f"r{self.first + index}",
                [round(value + width * (draw() - 0.5), 3) or 0.001 for value in centre],
                f"text {number} {index}",
                metadata[index % len(metadata)],
            )
            for index in range(self.count)
        ]


class Delete(InCollection):
    ids: tuple[Name, ...]


class Drop(InCollection):
    """One delete of the ids `rFIRST` and up, as far as the collection holds them."""

    count: Count
    first: Natural = 0
    # Leave one in so many.
    sparing: Natural = 0

    @property
    def ids(self) -> tuple[str, ...]:
        places = (index for index in range(self.count) if not self.sparing or (index + 1) % self.sparing)
        return tuple(f"r{self.first + index}" for index in places)


class Clear(InCollection):
    """One delete of all that the collection holds."""


class DeleteWhere(InCollection):
    where: Where


class Get(InCollection):
    ids: tuple[Name, ...]


class Search(InCollection):
    point: Point = ()
    k: Count = 1
    where: Where | None = None


class Filter(InCollection):
    """Ask which records match, and which match each part, by `select` and by a search for all."""

    where: Where


class Reopen(InCollection):
    # Only open a second client, which goes on from the records that the first wrote.
    beside: bool = False


class Race(InCollection):
    """Threads upsert, search and delete at once."""

    threads: Annotated[int, Meta(ge=2, le=16)] = 2
    rounds: Annotated[int, Meta(ge=1, le=100)] = 1


AnyStep = Upsert | Add | Fill | Delete | Drop | Clear | DeleteWhere | Get | Search | Filter | Reopen | Race


class History(Value):
    steps: Annotated[tuple[AnyStep, ...], Meta(max_length=MAX_STEPS)]
    dimension: Annotated[int, Meta(ge=2, le=4096)] = 2
    options: JsonObject = {}

    def __post_init__(self) -> None:
        check_total(self.size, MAX_GENERATED, "records")
        check_total(self.size * self.dimension, _MOST_NUMBERS, "numbers")

    @property
    def size(self) -> int:
        """How many records its bulk steps name."""
        bulk = sum(step.count for step in self.steps if isinstance(step, Fill | Drop))
        return bulk + sum(step.threads * step.rounds for step in self.steps if isinstance(step, Race))


def _check_finite(values: tuple[Scalar, ...]) -> None:
    if any(isinstance(value, float) and not math.isfinite(value) for value in values):
        raise ValueError("a number must be finite")
