"""The subject's part: asked live at pre-step, and asked again to tie a stored transcript to it."""

from collections.abc import Iterator, Sequence

from conformance.contracts.values import Json, JsonObject
from conformance.suites.learning.case import Record
from conformance.tiers.dsh.asking import Asker, Offer
from conformance.tiers.dsh.assembly.expected import differs
from conformance.tiers.dsh.harness.hook import PreStep
from conformance.tiers.messages import at, text_of
from conformance.tiers.outcome import SubjectFailed


def ask(asker: Asker, item: Record, step: PreStep, *, adopted: bool) -> Offer:
    """An assembly needs the id and lifecycle that the store gave the item, so a refusal fails it."""
    offer = asker.offer(item, step, adopted=adopted)
    if offer.stored is None:
        raise SubjectFailed(f"its store did not {'adopt' if adopted else 'record'} the item")
    return offer


def message_faults(message: Json, item_id: Json, item: Record, kind: str, lane: str) -> Iterator[str]:
    """It carries this item alone, and says so."""
    scope = {"level": item.scope.level, "workspaceId": item.scope.workspace_id}
    delivery = {"itemId": item_id, "profileId": item.profile_id, "scope": scope}
    yield from differs("the message's role", at(message, "role"), "user")
    yield from differs("the message's text", text_of(at(message, "content")), item.statement)
    for key, wanted in {"kind": kind, "lane": lane, "itemIds": [item_id], "deliveries": [delivery]}.items():
        yield from differs(f"the message's source.{key}", at(message, "source", key), wanted)


def offer_faults(offer: Offer, item: Record, kind: str, lane: str, *, delivered: bool) -> Iterator[str]:
    if offer.message is None:
        if delivered:
            yield "the subject delivers nothing, where the transcript shows the item"
    elif not delivered:
        yield "the subject delivers the item, where the transcript shows nothing"
    else:
        faults = message_faults(offer.message, at(offer.stored, "id"), item, kind, lane)
        yield from (f"from the subject, {fault}" for fault in faults)


def reconstruction_faults(asker: Asker, events: Sequence[Json], source: JsonObject | None) -> Iterator[str]:
    """`source` is that of the one delivery among the events, if there is one."""
    wanted: JsonObject = {"items": [], "deliveries": [], "lane": None, "scope": None}
    if source:
        scope = source["deliveries"][0]["scope"]
        wanted = {
            "items": source["itemIds"],
            "deliveries": source["deliveries"],
            "lane": source["lane"],
            "scope": scope,
        }
    got = asker.reconstruct(list(events))
    for key, value in wanted.items():
        yield from differs(f"the subject's reconstruction of {key}", got.get(key), value)
