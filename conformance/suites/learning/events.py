"""What was observed while a learning case ran. Items are JSON, exactly as the core gave them."""

from msgspec import Struct

from conformance.contracts.values import Json, JsonObject, Value
from conformance.suites.learning.case import Recall, Record

Items = list[JsonObject]


class Change(Value):
    """A call that may write, with the store as listed before and after it."""

    number: int
    reply: JsonObject | None
    before: Items
    after: Items
    # What another handle lists, and what `get` gives for the item's id.
    elsewhere: Items
    fetched: JsonObject | None


class Recorded(Change):
    step: Record
    # What the core raised, if it did.
    refusal: str | None = None

    @property
    def accepted(self) -> JsonObject | None:
        """Answering a repeated id with the item that has it, and writing nothing, is a refusal too."""
        kept = self.step.id is not None and self.reply in self.before and self.after == self.before
        return None if kept else self.reply


class Adopted(Change):
    item_id: str


class Recalled(Value):
    number: int
    step: Recall
    given: Items
    got: Items
    # The core changed the list that it was given.
    mutated: bool
    # What it raised, while the store held an item with a malformed list.
    error: str | None = None


class Delivered(Value):
    number: int
    items: Items
    lane: str | None
    message: JsonObject


class History(Struct):
    events: list[Recorded | Adopted | Recalled | Delivered] = []
    # The store after its last write; as a copy of its folder lists it at the end; and a store never written to.
    stored: Items = []
    copied: Items = []
    unrelated: Items = []
    reconstruction: Json = None
