"""Change values in place, as a careless caller might, and look for the change in what the store gives next."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from conformance.contracts.values import Json
from conformance.stateful.model import Undecided
from conformance.suites.memory import checks
from conformance.suites.memory.case import NOTE, Tamper
from conformance.suites.memory.holdings import Event, departure_at

if TYPE_CHECKING:
    from conformance.suites.memory.model import Memories

MARK = "tampered"


def play(model: "Memories", event: Event, step: Tamper) -> Json:
    model.saw(checks.TAMPERED)

    def replies() -> dict[str, object]:
        got = model.store.ask("get", step.scope, event.item_id)
        return {"get": got, "list": model.store.items(object, "list", step.scope)}

    for source in ("options", "get", "list"):
        _tamper(model.options[step.item] if source == "options" else replies()[source])
        if _is_marked(replies()):
            value = "the options that a write was given" if source == "options" else f"what {source} returned"
            kind = "given" if source == "options" else "returned"
            model.note(departure_at(event, checks.own_copies, kind, f"changing {value} changed the item in the store"))
            model.trace.answers[model.label(event.number, step)] = {}
            raise Undecided  # the store no longer holds what the steps wrote
    return {}


def _tamper(value: object) -> None:
    """Marks each string in a dict, except the id, by which the item must still be found. Nested values get one too."""
    for holder in list(dicts_in(value)):
        holder.update({key: MARK for key, each in holder.items() if isinstance(each, str) and key != "id"})
        for each in _notes_in(holder):
            _extend(each)


def _extend(value: object) -> None:
    if isinstance(value, list | dict):
        for part in value.values() if isinstance(value, dict) else value:
            _extend(part)
        value.update({MARK: MARK}) if isinstance(value, dict) else value.append(MARK)


def _is_marked(value: object) -> bool:
    return any(
        any(isinstance(each, str) and each == MARK for each in holder.values()) or MARK in str(_notes_in(holder))
        for holder in dicts_in(value)
    )


def _notes_in(holder: dict[Any, Any]) -> list[object]:
    return [each for key, each in holder.items() if str(key).startswith(NOTE)]


def dicts_in(value: Any, depth: int = 4) -> Iterator[dict[Any, Any]]:
    if isinstance(value, dict):
        yield value
    if depth and not isinstance(value, str):
        parts = value.values() if isinstance(value, Mapping) else value if isinstance(value, list | tuple) else None
        for part in [getattr(value, "metadata", None)] if parts is None else list(parts):
            yield from dicts_in(part, depth - 1)
