"""The message that carries recalled items to the model, and reading it back from a session log."""

import json
import uuid
from collections.abc import Iterator, Sequence

from conformance.contracts.learning import IDENTITY_KEYS, SOURCE_KIND
from conformance.contracts.values import Json, JsonObject


def build_learning_message(recalled: Sequence[JsonObject], lane: str | None = None) -> JsonObject:
    items = recalled if isinstance(recalled, list | tuple) else ()
    source = {
        "kind": SOURCE_KIND,
        "itemIds": [item.get("id") for item in items],
        "deliveries": [_delivery(item) for item in items],
    }
    return {
        "id": str(uuid.uuid4()),
        "role": "user",
        "content": [{"type": "text", "text": "\n".join(str(item.get("statement") or "") for item in items)}],
        "source": source if lane is None else source | {"lane": lane},
    }


def reconstruct_learning_delivery(events: Sequence[Json]) -> JsonObject:
    """Each item once, and each distinct delivery once: an id that was reused under another scope shows both."""
    items: dict[str, Json] = {}
    deliveries: dict[str, JsonObject] = {}
    last: JsonObject = {}
    for source in _sources(events):
        for item_id in _listed(source.get("itemIds")):
            items.setdefault(json.dumps(item_id), item_id)
        for delivery in _listed(source.get("deliveries")):
            if isinstance(delivery, dict):
                deliveries.setdefault(json.dumps(delivery, sort_keys=True), delivery)
        last |= {key: source[key] for key in ("lane", "scope") if source.get(key) is not None}
    if len(deliveries) == 1:
        last["scope"] = next(iter(deliveries.values())).get("scope")
    return {"items": list(items.values()), **last, "deliveries": list(deliveries.values())}


def _delivery(item: JsonObject) -> JsonObject:
    scope = item.get("scope") or {}
    kept = {key: scope[key] for key in ("level", *IDENTITY_KEYS.values()) if scope.get(key) is not None}
    return {"itemId": item.get("id"), "profileId": item.get("profileId"), "scope": kept}


def _sources(events: Sequence[Json]) -> Iterator[JsonObject]:
    for event in events:
        if isinstance(event, dict) and event.get("type") in (None, "user/message"):
            message = event.get("message") or event.get("data")
            source = message.get("source") if isinstance(message, dict) else None
            if isinstance(source, dict) and source.get("kind") == SOURCE_KIND:
                yield source


def _listed(value: Json) -> list[Json]:
    return value if isinstance(value, list) else []
