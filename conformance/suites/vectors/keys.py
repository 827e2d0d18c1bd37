"""The same history with ordinary keys, which shows whether an unusual key matters to a fault."""

from msgspec.structs import replace

from conformance.contracts.vectors import COLUMNS
from conformance.suites.vectors.case import AnyStep, Batch, DeleteWhere, Fill, Filter, History, Metadata, Search, Where
from conformance.suites.vectors.filters import is_usual_key


def with_plain_keys(case: History) -> History:
    stored = [metadata for step in case.steps for metadata in _metadata_of(step)]
    taken, names = {key for metadata in stored for key in metadata}, dict[str, str]()
    for key, value in (pair for metadata in stored for pair in metadata.items()):
        if not is_usual_key(key) and key not in names:
            # The column of the value's type, if it is free.
            for name in sorted(COLUMNS.keys() - taken, key=lambda name: (COLUMNS[name] is not type(value), name))[:1]:
                names[key] = name
                taken.add(name)
    return replace(case, steps=tuple(_renamed(step, names) for step in case.steps))


def _metadata_of(step: AnyStep) -> tuple[Metadata, ...]:
    if isinstance(step, Batch):
        return tuple(item.metadata for item in step.items)
    return step.metadata if isinstance(step, Fill) else ()


def _renamed(step: AnyStep, names: dict[str, str]) -> AnyStep:
    def metadata(old: Metadata) -> Metadata:
        return {names.get(key, key): value for key, value in old.items()}

    def where(old: Where) -> Where:
        return replace(old, key=names.get(old.key, old.key), args=tuple(map(where, old.args)))

    if isinstance(step, Batch):
        return replace(step, items=tuple(replace(item, metadata=metadata(item.metadata)) for item in step.items))
    if isinstance(step, Fill):
        return replace(step, metadata=tuple(map(metadata, step.metadata)))
    if isinstance(step, Search | Filter | DeleteWhere) and step.where:
        return replace(step, where=where(step.where))
    return step
