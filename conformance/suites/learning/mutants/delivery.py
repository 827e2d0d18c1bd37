"""Messages and reconstruction with one fault each."""

from collections.abc import Sequence

from conformance.contracts.values import Json, JsonObject
from conformance.engine.mutant import mutant
from conformance.suites.learning.mutants.core import Core
from conformance.suites.learning.mutants.store import Replacing


@mutant("logs-first-item-only", "learning.message")
class LogsFirstItemOnly(Core):
    """Sends every statement to the model, but names only the first item in the source."""

    def build_learning_message(self, recalled: Sequence[JsonObject], lane: str | None) -> JsonObject:
        first = super().build_learning_message(recalled[:1], lane)
        return super().build_learning_message(recalled, lane) | {"source": first["source"]}


@mutant("misses-durable-form", "learning.reconstruction")
class MissesDurableForm(Core):
    """Does not look under `data`, where the durable log keeps a message."""

    def reconstruct_learning_delivery(self, events: Sequence[Json]) -> JsonObject:
        return super().reconstruct_learning_delivery([event for event in events if "message" in event])


@mutant("believes-any-event", "learning.reconstruction")
class BelievesAnyEvent(Core):
    """Takes a recall source in any type of event for a delivery."""

    def reconstruct_learning_delivery(self, events: Sequence[Json]) -> JsonObject:
        return super().reconstruct_learning_delivery([event | {"type": None} for event in events])


@mutant("first-delivery-wins", "learning.reused-id")
class FirstDeliveryWins(Core):
    """Lets an id be reused, and reconstructs only its first delivery."""

    def __init__(self) -> None:
        super().__init__(store=Replacing)

    def reconstruct_learning_delivery(self, events: Sequence[Json]) -> JsonObject:
        found = super().reconstruct_learning_delivery(events)
        firsts = {delivery["itemId"]: delivery for delivery in reversed(found["deliveries"])}
        return found | {"deliveries": [firsts[item_id] for item_id in found["items"]]}


@mutant("learning-drifts", "learning.snapshot")
class Drifts(Core):
    """Keeps every rule, but now replaces an item whose id is repeated instead of refusing it."""

    def __init__(self) -> None:
        super().__init__(store=Replacing)
