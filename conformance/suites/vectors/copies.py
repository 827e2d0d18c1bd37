"""Change a list or an object that passed between the caller and the store, and see whether the store changes."""

from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy

from conformance.engine.display import show
from conformance.stateful.refusals import Refused
from conformance.stateful.trace import Departure
from conformance.suites.vectors import checks
from conformance.suites.vectors.case import NESTED, Record
from conformance.suites.vectors.client import Client, Reply
from conformance.suites.vectors.story import name_words


def check_copies(client: Client, collection: str, record: Record, sent: object) -> None:
    """`sent` is the record's nested value, as the store was given it. Each change is undone, so the case goes on."""

    def got() -> object:
        return _nested(client.get(collection, [record.id]), record)

    def handed_over() -> Iterator[tuple[str, str, object]]:
        yield "argument", "it was given", sent
        yield "reply", "get returned", got()
        with suppress(Refused):
            yield "reply", "search returned", _nested(client.search(collection, record.vector, 10, None), record)

    for kind, words, value in handed_over():
        if isinstance(value, list | dict) and value:
            place = 0 if isinstance(value, list) else next(iter(value))
            if isinstance(inner := value[place], list | dict) and inner:  # a shallow copy shares this too
                value, place = inner, 0 if isinstance(inner, list) else next(iter(inner))
            old, value[place] = value[place], "changed"
            try:
                now = deepcopy(got())
            finally:
                value[place] = old
            if now != record.metadata[NESTED] == got():
                change = f"after the caller changed the metadata that {words}, {name_words(record.id)} has {show(now)}"
                client.note(Departure(checks.own_copies, kind, f"{change}, not {show(record.metadata[NESTED])}"))
                return


def _nested(replies: list[Reply], record: Record) -> object:
    return next((each.metadata.get(NESTED) for each in replies if each.id == record.id and each.metadata), None)
