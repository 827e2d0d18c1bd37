"""Shrinking moves that a walk over the JSON would not find."""

from collections.abc import Iterator
from itertools import combinations

from msgspec.structs import replace

from conformance.suites.vectors.case import (
    AnyStep,
    Batch,
    Delete,
    DeleteWhere,
    Fill,
    Filter,
    History,
    Search,
    Where,
)
from conformance.suites.vectors.keys import with_plain_keys


def simpler(case: History) -> Iterator[History]:
    yield with_plain_keys(case)
    names = list(dict.fromkeys(step.collection for step in case.steps))
    for name in names if "docs" not in names else ():
        steps = (replace(step, collection="docs") if step.collection == name else step for step in case.steps)
        yield replace(case, steps=tuple(steps))
    yield from (replace(case, steps=steps) for steps in _simpler_steps(case.steps))


def _simpler_steps(steps: tuple[AnyStep, ...]) -> Iterator[tuple[AnyStep, ...]]:
    for (early, one), (late, other) in combinations(enumerate(steps), 2):
        if joined := _joined(one, other):
            between = steps[early + 1 : late]
            yield (*steps[:early], joined, *between, *steps[late + 1 :])
            yield (*steps[:early], *between, joined, *steps[late + 1 :])
    for index, step in enumerate(steps):
        if isinstance(step, Search | Filter | DeleteWhere) and step.where:
            changed = [Filter(step.where, collection=step.collection)]
            for each in (*changed, *(replace(step, where=where) for where in _simpler_filters(step.where))):
                yield (*steps[:index], each, *steps[index + 1 :])


def _joined(one: AnyStep, other: AnyStep) -> AnyStep | None:
    if one.collection != other.collection:
        return None
    if isinstance(one, Batch) and isinstance(other, Batch):
        return replace(one, items=one.items + other.items)
    if isinstance(one, Delete) and isinstance(other, Delete):
        return replace(one, ids=one.ids + other.ids)
    if isinstance(one, Fill) and isinstance(other, Fill):
        return replace(one, count=max(one.count, min(one.count + other.count, 20_000)))
    return None


def _simpler_filters(where: Where) -> Iterator[Where]:
    yield from where.args
    for index, part in enumerate(where.args):
        for each in _simpler_filters(part):
            yield replace(where, args=(*where.args[:index], each, *where.args[index + 1 :]))
    if where.op in ("in", "nin"):
        yield from (Where("eq" if where.op == "in" else "ne", where.key, operand) for operand in where.operands[:5])
