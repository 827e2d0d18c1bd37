"""The rules for the message to the model, and for reading it back from the log."""

from conformance.contracts.learning import IDENTITY_KEYS, SOURCE_KIND
from conformance.contracts.values import Capabilities, Json, JsonObject
from conformance.engine.check import Violation, check
from conformance.engine.display import show
from conformance.suites.learning.case import Steps
from conformance.suites.learning.events import Delivered
from conformance.suites.learning.trace import Trace

SEVERAL_DELIVERED = "several items were delivered"
READ_BACK = "a log of several deliveries was read back"
REUSED_ID = "a repeated id was refused or changed, or both of its items were delivered"


@check("learning.message", needs=SEVERAL_DELIVERED)
def message(case: Steps, trace: Trace, caps: Capabilities) -> None:
    """The message is a user message with a new id. Its text is the statements, and its source names each item."""
    ids = []
    for event in trace.events(Delivered):
        source = _object(event.message.get("source"))
        text = "\n".join(str(item.get("statement")) for item in event.items)
        for key, got, wanted in (
            ("role", event.message.get("role"), "user"),
            ("content", event.message.get("content"), [{"type": "text", "text": text}]),
            ("source.kind", source.get("kind"), SOURCE_KIND),
            ("source.itemIds", source.get("itemIds"), [item["id"] for item in event.items]),
            ("source.deliveries", _deliveries(source), [_delivery(item["id"], item) for item in event.items]),
            ("source.lane", source.get("lane"), event.lane),
        ):
            if got != wanted:
                raise Violation(f"step {event.number}: {key} is {show(got)}, not {show(wanted)}", key)
        if not isinstance(message_id := event.message.get("id"), str) or not message_id or message_id in ids:
            raise Violation(f"step {event.number}: the message's id, {show(message_id)}, is not a new one", "id")
        ids.append(message_id)


@check("learning.reconstruction", needs=READ_BACK, after=message)
def reconstruction(case: Steps, trace: Trace, caps: Capabilities) -> None:
    """The log gives back each item that reached the model, with its profile and scope, and nothing else (gate 6)."""
    if case.log:  # what those events hold is not known here
        return
    found, sent = trace.history.reconstruction, _sent(trace)
    ids = list(dict.fromkeys(delivery["itemId"] for delivery in sent))
    if found.get("items") != ids:
        raise Violation(f"the log gives the items {show(found.get('items'))}, not {show(ids)}", "items")
    firsts = [next(delivery for delivery in sent if delivery["itemId"] == item_id) for item_id in ids]
    got = _deliveries(found)
    if got != firsts and not (len(sent) > len(ids) and all(delivery in sent for delivery in got)):
        raise Violation(f"the log gives the deliveries {show(got)}, not {show(firsts)}", "deliveries")
    lanes = [event.lane for event in trace.events(Delivered) if event.lane is not None]
    # Where lanes differ, the contract does not say which stands for all.
    if found.get("lane") not in (lanes + [None] * (len(set(lanes)) != 1)):
        raise Violation(f"the log gives the lane {show(found.get('lane'))}; the messages had {show(lanes)}", "lane")
    scopes = [delivery["scope"] for delivery in sent]
    if _scope(found.get("scope")) not in (scopes + [None] * (len(sent) != 1)):
        raise Violation(f"the log gives the scope {show(found.get('scope'))}; the items had {show(scopes)}", "scope")


@check("learning.reused-id", needs=REUSED_ID, after=reconstruction)
def reused_id(case: Steps, trace: Trace, caps: Capabilities) -> None:
    """If a store accepts an id again under another scope and both reach the model, the log gives back both (gate 6)."""
    got = _deliveries(trace.history.reconstruction)
    for delivery in _sent(trace):
        if delivery not in got:
            raise Violation(f"{show(delivery)} reached the model, but the log gives only {show(got)}", "lost")


def id_delivered_twice(trace: Trace) -> bool:
    ids = [delivery["itemId"] for delivery in _sent(trace)]
    return len(set(ids)) < len(ids)


def _sent(trace: Trace) -> list[JsonObject]:
    """Each distinct delivery, in order."""
    sent = [_delivery(item["id"], item) for event in trace.events(Delivered) for item in event.items]
    return [delivery for index, delivery in enumerate(sent) if delivery not in sent[:index]]


def _deliveries(holder: JsonObject) -> list[JsonObject]:
    listed = holder.get("deliveries")
    entries = map(_object, listed if isinstance(listed, list) else [listed])
    return [_delivery(entry.get("itemId"), entry) for entry in entries]


def _delivery(item_id: Json, fields: JsonObject) -> JsonObject:
    return {"itemId": item_id, "profileId": fields.get("profileId"), "scope": _scope(fields.get("scope"))}


def _scope(scope: Json) -> JsonObject | None:
    return {key: scope[key] for key in ("level", *IDENTITY_KEYS.values()) if _object(scope).get(key)} or None


def _object(value: Json) -> JsonObject:
    return value if isinstance(value, dict) else {}


RULES = (message, reconstruction, reused_id)
