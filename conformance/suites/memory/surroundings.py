"""What happens around a library's store: its embedder fails, or another client writes beside it.

An adapter that can bring these about has the switches `fail_embedder` and `act_as_other_client`.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from conformance.contracts.values import Json
from conformance.engine.calling import expect
from conformance.engine.display import show
from conformance.stateful.refusals import UNKNOWN_ID, UNUSUAL, Refused
from conformance.stateful.store import Store
from conformance.suites.memory import calls, checks
from conformance.suites.memory.case import NOTE, Put, Search, Update
from conformance.suites.memory.holdings import Event, Item, departure_at
from conformance.suites.memory.tampering import dicts_in
from conformance.suites.memory.texts import text_for

if TYPE_CHECKING:
    from conformance.suites.memory.model import Memories


@contextmanager
def _switched(store: Store, switch: str) -> Iterator[None]:
    store.ask(switch, True)
    try:
        yield
    finally:
        store.ask(switch, False)


def write_without_embedder(model: "Memories", event: Event, step: Put | Update) -> Json:
    """The write may raise. Its text is new, so the list shows whether it had its effect all the same."""
    store, text = model.store, step.text_at(event.number)
    model.saw(checks.EMBEDS)
    old_id = step.key if isinstance(step, Put) else model.ids[step.item]
    _seek(model, event, old_id)
    # An item that search misses anyway is no fault of this write.
    event.failing = checks.search_finds.id not in model.trace.departures
    try:
        with _switched(store, "fail_embedder"):
            model.call(event, [text], UNUSUAL)
    except Refused:
        listed = store.items(Item, "list", step.scope)
        event.written = [item for item in listed if item.text == text][:1]
        for item in event.written:
            model.ids[step.item] = item.id
            model.texts.setdefault(step.item, []).append(text)
        words = {holder.get(NOTE) for holder in dicts_in(store.items(object, "list", step.scope)) if NOTE in holder}
        if not event.written and step.noted(event.number).get(NOTE, text) in words:
            model.note(departure_at(event, checks.keeps, "half", "the item has its old text and the new metadata"))
    model.saw(checks.EMBEDDER_FAILED)
    model.follow(event)
    _seek(model, event, event.written[0].id if event.written else old_id)
    return {}


def _seek(model: "Memories", event: Event, item_id: str) -> None:
    for number in [number for number, each in model.ids.items() if each == item_id]:
        step = Search(event.step.scope, number)
        model.search(Event(event.number, step, item_id, failing=event.failing), step)


def write_as_other_client(model: "Memories", event: Event) -> Json:
    if not calls.offers(model.store, "act_as_other_client", 1):
        return None
    scope, text = event.step.scope, text_for(event.number)
    with _switched(model.store, "act_as_other_client"):
        item_id = expect(model.store.ask("put", scope, f"other{text}", text, {}, may_refuse=UNUSUAL), str, "put")
    model.holdings.foreign[Item(item_id, text)] = scope
    model.follow(event)
    return {}


def judge_foreign(model: "Memories", event: Event) -> None:
    foreign, step = model.holdings.foreign, event.step
    with _switched(model.store, "act_as_other_client"):
        got = {item: model.store.ask("get", scope, item.id) for item, scope in foreign.items()}
    for item, reply in got.items():
        if reply is None or expect(reply, Item, "get") != item:
            words = f"another client's {show(item.text)} is gone, after the {step.verb} in {show(step.scope)}"
            model.note(departure_at(event, checks.write_isolation, "foreign", words, step.scope))


def wipe_foreign(model: "Memories") -> None:
    with _switched(model.store, "act_as_other_client"):
        for item, scope in model.holdings.foreign.items():
            with suppress(Refused):
                model.store.ask("delete", scope, item.id, may_refuse=UNKNOWN_ID)
