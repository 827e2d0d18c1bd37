"""Lists, searches and deletes by one value of the metadata."""

from collections import Counter
from copy import deepcopy
from datetime import datetime
from typing import TYPE_CHECKING

from conformance.contracts.values import Json, Unavailable
from conformance.engine.display import show
from conformance.stateful.refusals import Refused
from conformance.suites.memory import calls, checks, grounds
from conformance.suites.memory.case import FIRST_NOTE, NOTE, DeleteWhere, ListWhere, SearchWhere, Where
from conformance.suites.memory.holdings import Event, Held, Item, departure_at
from conformance.suites.memory.tampering import dicts_in

if TYPE_CHECKING:
    from conformance.suites.memory.model import Memories

_METHODS = {ListWhere: "list_where", SearchWhere: "search_where", DeleteWhere: "delete_where"}


def play(model: "Memories", event: Event, step: Where) -> Json:
    method = _METHODS[type(step)]
    if not calls.offers(model.store, method, 2 + isinstance(step, SearchWhere)):
        return None
    model.saw(checks.FILTERS)
    held = model.holdings.seen_by(step.scope)
    verdicts = [_verdict(model, each, step) for each in held]
    model.saw(checks.ASKED_STORED, grounds.to_refuse_filter(step) and True in verdicts)
    try:
        return _ask(model, event, step, held, verdicts)
    except Refused as refusal:
        if True in verdicts and model.caps.filter_values == "any":
            words = f"{method} refused {show({step.key: step.value})}, which an item has: {refusal}"
            model.note(departure_at(event, checks.filter_values, type(step.value).__name__, words))
        raise


def _ask(model: "Memories", event: Event, step: Where, held: list[Held], verdicts: list[bool | None]) -> Json:
    known, method, ground = model.holdings, _METHODS[type(step)], grounds.to_refuse_filter(step)
    where = {step.key: deepcopy(step.value)}
    if isinstance(step, DeleteWhere):
        calls.ask(model, method, step.scope, where, may_refuse=ground)
        event.matched = {
            (known.same(each.scope), each.item.id): bool(verdict)
            for each, verdict in zip(held, verdicts, strict=True)
            if verdict is not False
        }
        model.follow(event)
    else:
        must = [each.item for each, verdict in zip(held, verdicts, strict=True) if verdict]
        if isinstance(step, SearchWhere):
            own = known.at(step.scope, model.ids.get(step.item))
            if not own or len(own.item.text) >= 100:
                return None
            try:
                found = calls.items(model, method, step.scope, own.item.text, where, may_refuse=ground)
            except Unavailable:  # the checks of search say why
                return None
            is_due = own.indexed and verdicts[held.index(own)] and all(each.text != own.item.text for each in found)
            # What a plain search misses too is no fault of the filter.
            plain = model.store.items(Item, "search", step.scope, own.item.text) if is_due else ()
            missing = [own.item] if any(each.text == own.item.text for each in plain) else []
        else:
            found = calls.items(model, method, step.scope, where, may_refuse=ground)
            missing = [] if known.is_full_page(found) else list(Counter(must) - Counter(found))
        if not model.all_known(event, method, found):
            return {}
        may = Counter(each.item for each, verdict in zip(held, verdicts, strict=True) if verdict is not False)
        _report(model, event, step, "extra", list(Counter(found) - may), "gave {}, whose metadata differs")
        _report(model, event, step, "missed", missing, "missed {}, which has that metadata")
    model.saw(checks.FILTERED, {True, False} <= set(verdicts))
    return {}


def _report(model: "Memories", event: Event, step: Where, kind: str, items: list[Item], words: str) -> None:
    for item in filter(model.holdings.is_sure, items):
        method = _METHODS[type(step)]
        said = f"{method} with {show({step.key: step.value})} {words.format(show(item.text, 80))}"
        model.note(departure_at(event, checks.filters, f"{method.partition('_')[0]}-{kind}", said))


def _verdict(model: "Memories", held: Held, step: Where) -> bool | None:
    """None where either answer is lawful. A store may give any key but the kit's a meaning of its own."""
    if step.key != FIRST_NOTE or (isinstance(step.value, list | dict) and model.caps.filter_values != "any"):
        return None
    verdicts = {_matches(each.get(FIRST_NOTE), step.value) for each in held.metadata}
    if len(verdicts) > 1:  # a second write may replace, merge or keep the metadata; what the store shows decides
        shown = dicts_in(model.store.ask("get", held.scope, held.item.id)) if model.holdings.is_sure(held.item) else ()
        verdicts = {_matches(each.get(FIRST_NOTE), step.value) for each in shown if NOTE in each}
    return verdicts.pop() if len(verdicts) == 1 else None


def _matches(value: Json, wanted: Json) -> bool | None:
    """Some stores look into a list, match a part of an object, take `true` for 1, or compare dates as moments."""
    if isinstance(wanted, dict) and isinstance(value, dict):
        parts = {_matches(value.get(key), each) for key, each in wanted.items()}
        return False if False in parts else (parts == {True} and len(value) == len(wanted)) or None
    if isinstance(wanted, list) and isinstance(value, list | tuple) and wanted:
        return repr(list(value)) == repr(wanted) or (None if any(each in value for each in wanted) else False)
    if isinstance(wanted, list | dict):
        return None
    if isinstance(value, list | tuple | dict) or (value == wanted and type(value) is not type(wanted)):
        return None
    return value == wanted or (None if _is_date(value) and _is_date(wanted) else False)


def _is_date(value: Json) -> bool:
    try:
        return bool(datetime.fromisoformat(value))
    except (TypeError, ValueError):
        return False
