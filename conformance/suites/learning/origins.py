"""Tells the kit's items from a user's. A core that ignores the path that it is given may open the user's own store."""

from conformance.contracts.values import JsonObject
from conformance.engine.errors import StoreInUse, folded

# Of all cases in this process, since a core that carries the kit's items from one case to the next is only faulty.
_IDS: set[object] = set()
_STATEMENTS: set[str] = set()


def offered(statement: str) -> None:
    _STATEMENTS.add(folded(statement))


def recorded(item: JsonObject) -> None:
    _IDS.add(item["id"])


def own(item: JsonObject) -> JsonObject:
    """A fault may change an item's id or its statement, so either will do."""
    if item["id"] in _IDS or not isinstance(text := item.get("statement"), str) or folded(text) in _STATEMENTS:
        return item
    raise StoreInUse(
        "the learning core gave an item that the kit did not record, so it may be using a store of yours; "
        "make create_learning_store keep everything at the path that it is given, and start empty there"
    )
