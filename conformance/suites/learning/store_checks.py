"""The rules for the store: recording, adoption and persistence."""

from conformance.contracts.learning import ACTIVE, CANDIDATE
from conformance.contracts.values import Capabilities, JsonObject
from conformance.engine.check import Violation, check
from conformance.engine.display import plural, show
from conformance.suites.learning.case import Steps
from conformance.suites.learning.events import Adopted, Change, Items, Recorded
from conformance.suites.learning.trace import Trace

RECORDED = "an item was recorded"
SELF_ADOPTING = "an item that called itself active was offered"
REPEATED_ID = "an id was offered twice"
ADOPTED_AMONG_OTHERS = "an item was adopted beside a candidate"
ADOPTED_AGAIN = "an item was adopted twice"


@check("learning.unique-ids", needs=REPEATED_ID)
def unique_ids(case: Steps, trace: Trace, caps: Capabilities) -> None:
    """No two stored items share an id, or one could never be adopted. A core may refuse, replace or rename."""
    for event in trace.events(Recorded):
        if (item := event.accepted) and len(_with_id(event.after, item["id"])) > 1:
            message = f"step {event.number}: the store now has two items with the id {show(item['id'])}"
            raise Violation(message, "duplicate")


@check("learning.recording-never-activates", needs=(RECORDED, SELF_ADOPTING), after=unique_ids)
def recording_never_activates(case: Steps, trace: Trace, caps: Capabilities) -> None:
    """A recorded item is a candidate, whatever it says about itself and wherever it came from (gate 7)."""
    for event in trace.events(Recorded):
        for item in [event.accepted, *_with_id(event.after, event.accepted["id"])] if event.accepted else ():
            if (lifecycle := item.get("lifecycle")) != CANDIDATE:
                kind = "active" if lifecycle == ACTIVE else "unknown-lifecycle"
                raise Violation(f"step {event.number}: the new item's lifecycle is {show(lifecycle)}", kind)


@check("learning.record", needs=RECORDED, after=recording_never_activates)
def record(case: Steps, trace: Trace, caps: Capabilities) -> None:
    """Recording appends the item as it was given and changes no other. A refusal writes nothing."""
    for event in trace.events(Recorded):
        step, where = event.step, f"step {event.number}"
        if not (item := event.accepted):
            if event.after != event.before:
                raise Violation(f"{where}: the item was refused, but the store changed", "refusal-writes")
            continue
        given = {"statement": step.statement, "profileId": step.profile_id}
        given |= {key: value for key, value in step.extra.items() if key not in ("lifecycle", "adoptedAt", *_CONTENT)}
        if step.id and not _with_id(event.before, step.id):
            given["id"] = step.id
        for key, value in given.items():
            if item.get(key) != value:
                raise Violation(f"{where}: {key} was given as {show(value)}, and stored as {show(item.get(key))}", key)
        replaced = [item if other["id"] == item["id"] else other for other in event.before]
        appended = [*(other for other in event.before if other["id"] != step.id or step.id != item["id"]), item]
        if event.after != appended and not (step.id == item["id"] and item in replaced and event.after == replaced):
            raise Violation(f"{where}: after recording, {_difference(event.after, appended)}", "list")


@check("learning.adopt", needs=ADOPTED_AMONG_OTHERS, after=record)
def adopt(case: Steps, trace: Trace, caps: Capabilities) -> None:
    """Adoption makes that item active, returns it, and changes nothing else. An unknown id changes nothing."""
    for event in trace.events(Adopted):
        where = f"step {event.number}: adopting {show(event.item_id)}"
        known = _with_id(event.before, event.item_id)
        if known and (event.reply or {}).get("lifecycle") != ACTIVE:
            raise Violation(f"{where} returned {show(event.reply, 80)}, not an active item", "not-active")
        if not known and event.reply:
            raise Violation(f"{where}, which no item has, returned {show(event.reply['id'])}", "unknown-id")
        # A core may add fields of its own, such as the time.
        for key, value in known[0].items() if known and event.reply else ():
            if key in _CONTENT and event.reply and event.reply.get(key) != value:
                raise Violation(f"{where} changed its {key} to {show(event.reply.get(key), 80)}", "content")
        wanted = [event.reply if item in known and event.reply else item for item in event.before]
        if event.after != wanted:
            raise Violation(f"{where}: {_difference(event.after, wanted)}", "list")


@check("learning.get", needs=RECORDED, after=adopt)
def get(case: Steps, trace: Trace, caps: Capabilities) -> None:
    """`get` gives the item that `list` shows under that id, and nothing for an unknown one."""
    for event in trace.events(Change):
        if event.fetched != event.reply:
            kind = "missing" if event.fetched is None else "unknown-id" if event.reply is None else "differs"
            message = f"step {event.number}: get gave {show(event.fetched, 80)}, not {show(event.reply, 80)}"
            raise Violation(message, kind)


@check("learning.persists", needs=ADOPTED_AMONG_OTHERS, after=adopt)
def persists(case: Steps, trace: Trace, caps: Capabilities) -> None:
    """Every handle sees every write. The store's files hold all of it, and no other store sees any."""
    history = trace.history
    if history.copied != history.stored:
        difference = _difference(history.copied, history.stored)
        raise Violation(f"in a copy of the store's folder, {difference}", "not-on-disk")
    for event in trace.events(Change):
        if event.elsewhere != event.after:
            difference = _difference(event.elsewhere, event.after)
            raise Violation(f"step {event.number}: through another handle, {difference}", "stale-handle")
    if history.unrelated:
        raise Violation(f"a store at another path lists {plural(len(history.unrelated), 'item')}", "shared")


@check("learning.adoption-time", level="should", needs=ADOPTED_AGAIN, after=adopt)
def adoption_time(case: Steps, trace: Trace, caps: Capabilities) -> None:
    """Items have `createdAt`. `adoptedAt` is the time of the first adoption: a candidate has none, and it stays."""
    for recorded in trace.events(Recorded):
        if recorded.accepted and not recorded.accepted.get("createdAt"):
            raise Violation(f"step {recorded.number}: the item has no createdAt", "missing")
        if stamp := (recorded.accepted or {}).get("adoptedAt"):
            raise Violation(f"step {recorded.number}: a candidate has adoptedAt {show(stamp)}", "on-candidate")
    for event in trace.events(Adopted):
        if event.reply and not event.reply.get("adoptedAt"):
            raise Violation(f"step {event.number}: the adopted item has no adoptedAt", "missing")
        for item in _with_id(event.before, event.item_id):
            if item.get("lifecycle") == ACTIVE and item.get("adoptedAt") != (event.reply or {}).get("adoptedAt"):
                raise Violation(f"step {event.number}: adopting again replaced adoptedAt", "restamped")


_CONTENT = ("id", "statement", "profileId", "scope", "trigger", "createdAt")


def _with_id(items: Items, item_id: str) -> Items:
    return [item for item in items if item["id"] == item_id]


def _difference(got: Items, wanted: Items) -> str:
    if len(got) != len(wanted):
        return f"the store lists {plural(len(got), 'item')}, not {len(wanted)}"
    index, (one, other) = next((i, pair) for i, pair in enumerate(zip(got, wanted, strict=True)) if pair[0] != pair[1])
    key = next(key for key in ("statement", "lifecycle", *one, *other) if _field(one, key) != _field(other, key))
    return f"item {index} in the list has {key} {show(one.get(key), 60)}, not {show(other.get(key), 60)}"


def _field(item: JsonObject, key: str) -> tuple[bool, object]:
    return key in item, item.get(key)


RULES = (unique_ids, recording_never_activates, record, adopt, get, persists, adoption_time)
