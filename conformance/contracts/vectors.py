"""The vectors contract: any store of embeddings with metadata, kept apart by collection."""

from collections.abc import Sequence
from typing import Annotated, Literal, Protocol, get_args

from msgspec import Meta

from conformance.contracts.values import Capabilities, JsonObject
from conformance.contracts.wire import Wire, optional

Metric = Literal["cosine", "l2", "dot"]
Operator = Literal["eq", "ne", "lt", "le", "gt", "ge", "in", "nin", "and", "or", "not"]
OPERATORS: tuple[Operator, ...] = get_args(Operator)
Dialect = Literal["kit", "mongo", "faiss", "haystack", "equals"]
Refusable = Literal["non-ascii", "punctuation", "long-text", "non-strings", "other-keys"]
Scalar = str | int | float | bool
# Under `columns=typed`, these are the only keys of metadata, each with values of one type. A record may lack any.
COLUMNS: dict[str, type] = {"tenant": str, "tag": str, "n": int, "x": float, "flag": bool}


class VectorStore(Protocol):
    """A record is `{"id", "vector", "text", "metadata"}`. A collection that was never written reads as empty.

    A filter is `{"op": "eq", "key": "tenant", "value": "a"}`, or `{"op": "and", "args": [...]}`. The value of `in` and
    `nin` is a list, and `not` has one argument.
    """

    def upsert(self, collection: str, records: Sequence[JsonObject], /) -> None: ...

    def get(self, collection: str, ids: Sequence[str], /) -> Sequence[JsonObject]:
        """The records that exist, in any order. `vector` may be left out, rounded, or normalized under cosine."""

    def delete(self, collection: str, ids: Sequence[str], /) -> None: ...

    def search(
        self, collection: str, vector: Sequence[float], k: int, where: JsonObject | None, /
    ) -> Sequence[JsonObject]:
        """At most k hits, best first. A hit has `id`, and perhaps `score`, `text` and `metadata`."""

    @optional
    def add(self, collection: str, records: Sequence[JsonObject], /) -> None:
        """Inserts. For a taken id it may raise, skip or overwrite."""

    @optional
    def select(self, collection: str, where: JsonObject, /) -> Sequence[JsonObject]:
        """All records that match, in any order. Each has at least `id`."""

    @optional
    def delete_where(self, collection: str, where: JsonObject, /) -> None: ...

    @optional
    def count(self, collection: str, /) -> int: ...

    @optional
    def reopen(self) -> None:
        """Closes the store, and opens it again from what was persisted."""

    @optional
    def second_client(self) -> None:
        """Opens another client on the same data while the first stays open, and uses it from then on."""

    @optional
    def close(self) -> None:
        """Releases everything. It is the last call of each case."""


class VectorOpener(Protocol):
    @Wire("open")
    def open_vectors(self, dimension: int, /) -> VectorStore:
        """An empty scratch store."""


class VectorCaps(Capabilities):
    metric: Metric = "cosine"
    # Whether a higher or a lower score is better. Its scale is the store's own.
    score: Literal["similarity", "distance"] = "similarity"
    search: Literal["exact", "approximate"] = "exact"
    filtering: Literal["pre", "post"] = "pre"
    # Under `filtering=post`: how many of the nearest records the filter is applied to; 0 if that is not documented.
    fetch_k: Annotated[int, Meta(ge=0)] = 0
    # What an overwrite does with the keys of metadata that it does not name. `none`: it only inserts.
    upsert: Literal["replace", "merge", "none"] = "replace"
    # Whether `get` gives a record's text and metadata.
    payload: bool = True
    ids: Literal["any", "uuid"] = "any"
    # The kinds of ordinary id, text and metadata for which it may raise.
    refuses: tuple[Refusable, ...] = ()
    operators: tuple[Operator, ...] = OPERATORS
    # The spelling in which filters are sent.
    dialect: Dialect = "kit"
    # Whether a record without the key matches `ne` and `nin`.
    missing: Literal["either", "matches", "excluded"] = "either"
    # `typed`: metadata keeps to `COLUMNS`.
    columns: Literal["free", "typed"] = "free"
    # The stores hold nothing of value, so the run may overwrite and delete in them.
    scratch: bool = False
    # Several threads may call one store at once.
    threads: bool = False
    # The most seconds until a write shows in reads.
    write_delay: Annotated[float, Meta(ge=0, le=600)] = 0.0

    @staticmethod
    def implied(declared: dict[str, object]) -> dict[str, object]:
        for key in ("operators", "refuses"):
            if isinstance(names := declared.get(key), str):
                declared = declared | {key: [] if names == "none" else names.replace(",", " ").split()}
        if declared.get("dialect") == "equals":
            declared = {"operators": ["eq"]} | declared
        return {"filtering": "post"} | declared if declared.get("fetch_k") not in (None, 0, "0") else declared
