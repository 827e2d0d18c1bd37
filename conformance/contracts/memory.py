"""The memory contract: any store of an agent's memories, kept apart by scope."""

from collections.abc import Sequence
from typing import Annotated, Literal, Protocol

from msgspec import Meta

from conformance.contracts.values import Capabilities, JsonObject
from conformance.contracts.wire import Wire, optional

# Under `scope=hierarchical`, `a/b` is a child of `a`.
SEPARATOR = "/"

ItemId = Annotated[str, Wire("id")]


class MemoryStore(Protocol):
    """An item is `{"id", "text"}`, and a hit of `search` may have a `score`.

    `options` may hold `metadata` and `index: false`; a store may ignore both.
    """

    def put(self, scope: str, key: str, text: str, options: JsonObject, /) -> str:
        """Gives the item's id: the key, which overwrites that scope's item with it, or an id of the store's own."""

    def get(self, scope: str, item_id: ItemId, /) -> JsonObject | None: ...

    def update(self, scope: str, item_id: ItemId, text: str, options: JsonObject, /) -> None: ...

    def search(self, scope: str, query: str, /) -> Sequence[JsonObject]: ...

    def delete(self, scope: str, item_id: ItemId, /) -> None: ...

    def clear(self, scope: str, /) -> None: ...

    @optional
    def reopen(self) -> None:
        """Closes the store, and opens it again from what was persisted."""

    @optional
    def list_scopes(self) -> Sequence[str]:
        """The names of the scopes that were written to."""

    @optional
    def list_page(self, scope: str, limit: int, offset: int, /) -> Sequence[JsonObject]:
        """Up to `limit` of the scope's items, after the first `offset`."""

    @optional
    def list_where(self, scope: str, where: JsonObject, /) -> Sequence[JsonObject]:
        """The scope's items whose metadata has each value of `where` under its key."""

    @optional
    def search_where(self, scope: str, query: str, where: JsonObject, /) -> Sequence[JsonObject]: ...

    @optional
    def delete_where(self, scope: str, where: JsonObject, /) -> None: ...

    def list(self, scope: str, /) -> Sequence[JsonObject]: ...


class MemoryOpener(Protocol):
    @Wire("open")
    def open_memory(self) -> MemoryStore: ...


class MemoryCaps(Capabilities):
    scope: Literal["exact", "hierarchical"] = "exact"
    # How scopes are normalized before they are compared.
    ids: Literal["exact", "trimmed", "folded"] = "exact"
    # The most items that `list` gives; 0 for no limit.
    page_limit: Annotated[int, Meta(ge=0)] = 0
    # All that the store holds may be erased.
    scratch: bool = False
    # Whether a write is accepted whose metadata has a key such as `user_id`.
    owner_metadata: Literal["accepted", "refused"] = "accepted"
    # `written`: `list` gives a scope's items oldest first, as a conversation's history must.
    list_order: Literal["any", "written"] = "any"
    # `any`: a search need not put the match before the other hits.
    search_order: Literal["relevance", "any"] = "relevance"
    # The kind of short text for which it may raise.
    refuses: Literal["nothing", "non-ascii"] = "nothing"
    # `words`: a search for one word of a text finds it too.
    finds: Literal["texts", "words"] = "texts"
    # `any`: a filter may ask for any value that a write took, a list or an object too.
    filter_values: Literal["words", "any"] = "words"
