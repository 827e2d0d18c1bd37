"""A step's own call: through the async twin if the step says so, and with an eye on the caller's arguments."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from conformance.engine.calling import Raised, takes
from conformance.engine.options import judged, offered
from conformance.stateful.refusals import MayRefuse, Refused
from conformance.stateful.store import Store
from conformance.stateful.trace import Departure
from conformance.suites.memory import checks
from conformance.suites.memory.holdings import Event, Item

if TYPE_CHECKING:
    from conformance.suites.memory.model import Memories


def offers(store: Store, method: str, count: int) -> bool:
    """A method of that name that takes other arguments is not the contract's."""
    return store.has(method) and takes(getattr(store.target, method), count)


def is_unasked(model: "Memories", event: Event, method: str) -> bool:
    """A library's call that takes only an id promises nothing of scopes, so it is never given another scope's id."""
    if method not in _told(model.store, "unscoped_calls", tuple):
        return False
    known = model.holdings
    return not known.at(event.step.scope, event.item_id) and any(key[1] == event.item_id for key in known.held)


def ask(model: "Memories", method: str, *args: object, may_refuse: MayRefuse = None) -> Any:
    return _made(model, partial(model.store.ask, may_refuse=may_refuse), method, args)


def items(model: "Memories", method: str, *args: object, may_refuse: MayRefuse = None) -> tuple[Item, ...]:
    found: tuple[Item, ...] = _made(model, partial(model.store.items, Item, may_refuse=may_refuse), method, args)
    return found


def _made(model: "Memories", send: Callable[..., Any], method: str, args: tuple[object, ...]) -> Any:
    before = ascii(given) if isinstance(given := args[-1], dict) and given else None
    try:
        if model.event and model.event.step.awaited and offers(model.store, twin := f"a{method}", len(args)):
            model.saw(offered(twin))
            try:
                reply = send(twin, *args)
                model.saw(judged(twin))
                return reply
            except (Raised, Refused) as error:
                if not str(error).startswith("NotImplementedError"):
                    raise
        return send(method, *args)
    finally:
        if before and model.event:
            model.saw(checks.GAVE_DICT)
            # An adapter builds the library's arguments, so only it can see those change.
            change = _told(model.store, "changed_arguments", str)
            if change or (ascii(given) != before and (change := f"{before:.200} became {given!a:.200}")):
                words = f"step {model.event.number}: {method} changed what it was given: {change}"
                model.note(Departure(checks.arguments, "changed", words))


def _told(store: Store, name: str, kind: type) -> Any:
    value = getattr(store.target, name, None)
    return value if isinstance(value, kind) else kind()
