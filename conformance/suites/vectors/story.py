"""Steps, filters and records in words."""

from collections.abc import Iterable
from functools import lru_cache

from conformance.engine.display import plural, show, visible
from conformance.suites.vectors.case import (
    COLLECTIONS,
    PLAIN_METADATA,
    AnyStep,
    Batch,
    Clear,
    Delete,
    DeleteWhere,
    Drop,
    Fill,
    Filter,
    Get,
    History,
    Race,
    Record,
    Reopen,
    Search,
    Where,
    vector_of,
)

# The most records or ids that are spelled out.
_SHOWN = 6


def story(case: History) -> list[str]:
    lines = []
    for number, step in enumerate(case.steps):
        lines.append(f"{number}. {step_words(step, case.dimension)}")
        if isinstance(step, Batch) or (isinstance(step, Fill) and step.count <= _SHOWN):
            lines += [f"     {record_words(record)}" for record in step.records(number, case.dimension)]
    return lines


def step_words(step: AnyStep, dimension: int) -> str:
    name = collection_words(step.collection)
    match step:
        case Batch():
            return f"{type(step).__name__.lower()} {ids_words(item.id for item in step.items)} in {name}"
        case Fill():
            place = "at random" if step.near is None else f"near {vector_words(vector_of(step.near, dimension))}"
            metadata = " or ".join(map(show, step.metadata or [PLAIN_METADATA]))
            return f"upsert {plural(step.count, 'record')} from r{step.first} on in {name}, {place}, with {metadata}"
        case Drop() if step.count > _SHOWN:
            spared = f", but for one in {step.sparing}" * bool(step.sparing)
            return f"delete r{step.first} to r{step.first + step.count - 1} in {name}{spared}"
        case Delete() | Drop():
            return f"delete {ids_words(step.ids)} in {name}"
        case Clear():
            return f"delete all in {name}"
        case Reopen(beside=True):
            return "open a second client"
        case Get():
            return f"get {ids_words(step.ids)} in {name}"
        case Search():
            return search_words(step.collection, vector_of(step.point, dimension), step.k, step.where)
        case Filter() | DeleteWhere():
            return f"{'filter' if isinstance(step, Filter) else 'delete in'} {name} where {filter_words(step.where)}"
        case Race():
            return f"{step.threads} threads upsert, search and delete in {name}, for {plural(step.rounds, 'round')}"
    return "reopen"


def search_words(collection: str, vector: list[float], k: int, where: Where | None) -> str:
    condition = f" where {filter_words(where)}" if where else ""
    return f"search {collection_words(collection)} for the {k} nearest to {vector_words(vector)}{condition}"


# Each call's words are made before its answer is judged, and a case repeats its few names.
@lru_cache(256)
def collection_words(name: str) -> str:
    return name if name in COLLECTIONS else show(name, 100)


def filter_words(where: Where) -> str:
    if where.args:
        return f"{where.op}({', '.join(map(filter_words, where.args))})"
    return f"{name_words(where.key)} {where.op} {show(where.value)}"


def record_words(record: Record) -> str:
    text = "" if record.text.startswith("text ") else f" text={show(record.text, 60)}"
    return f"{name_words(record.id)} {vector_words(record.vector)} {show(record.metadata)}{text}"


def vector_words(vector: list[float]) -> str:
    rest = f", … {len(vector) - 8} more" * (len(vector) > 8)
    return f"[{', '.join(f'{value:.7g}' for value in vector[:8])}{rest}]"


def ids_words(ids: Iterable[str]) -> str:
    names = list(ids)
    rest = f", … {len(names) - _SHOWN} more" * (len(names) > _SHOWN)
    return f"[{', '.join(map(name_words, names[:_SHOWN]))}{rest}]"


@lru_cache(256)
def name_words(name: str) -> str:
    return visible(name) if name.replace("-", "").isalnum() and len(name) < 40 else show(name, 60)
