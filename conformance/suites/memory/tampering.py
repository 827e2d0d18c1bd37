"""Change values in place, as a careless caller might, and look for the change in what the store gives next."""

from collections.abc import Iterator, Mapping
from typing import Any

MARK = "tampered"


def tamper(value: object) -> None:
    """Marks each string in a dict, except the id, by which the item must still be found."""
    for holder in dicts_in(value):
        holder.update({key: MARK for key, each in holder.items() if isinstance(each, str) and key != "id"})


def is_marked(value: object) -> bool:
    return any(isinstance(each, str) and each == MARK for holder in dicts_in(value) for each in holder.values())


def dicts_in(value: Any, depth: int = 4) -> Iterator[dict[Any, Any]]:
    if isinstance(value, dict):
        yield value
    if depth and not isinstance(value, str):
        parts = value.values() if isinstance(value, Mapping) else value if isinstance(value, list | tuple) else None
        for part in [getattr(value, "metadata", None)] if parts is None else list(parts):
            yield from dicts_in(part, depth - 1)
