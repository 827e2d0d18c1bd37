"""Finds out, by reading only, whether a store that a user's function made is empty."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial, reduce
from typing import Any

from conformance.engine.calling import Raised, call
from conformance.engine.errors import StoreInUse
from conformance.suites.recognising import recognise
from conformance.suites.vectors.adapters import chroma, lancedb, qdrant
from conformance.suites.vectors.adapters.leftovers import NAME
from conformance.suites.vectors.adapters.stores import Stores
from conformance.suites.vectors.case import COLLECTIONS

# A record's id and text. A store may leave out either.
Seen = tuple[str | None, str | None]

_WAY_OUT = "make the function return a new, empty store on each call, in a temporary folder or a database for tests"
# The frameworks have no common call for a store's size. These are a store's own, Haystack's, Chroma's and FAISS's.
_SIZES = ("__len__", "count", "count_documents", "_collection.count", "index.ntotal", "_faiss_index.ntotal")
_CONTENTS = {"langchain_core.InMemoryVectorStore": "store", "llama_index.SimpleVectorStore": "data.embedding_dict"}
_CLIENTS = (*chroma.RECOGNISERS, *qdrant.RECOGNISERS, *lancedb.RECOGNISERS)
_HELD: list[ExitStack] = []


def kinds_of(store: object) -> set[str]:
    return {f"{kind.__module__.partition('.')[0]}.{kind.__name__}" for kind in type(store).__mro__}


class Guard:
    """Looks at each store before its first use. It shows no record, nor an error's text, which may quote one."""

    def __init__(self) -> None:
        self.declared_scratch = False
        # Stores that share the kit's own records are faulty, which is for the checks to report.
        self.written: set[Seen] = set()

    def guarded(self, adapter: type[Stores]) -> type[Stores]:
        def at(stores: Stores, collection: str) -> Any:
            if collection not in stores.stores:
                store = adapter.at(stores, collection)
                try:
                    admitted = self.admit(store, stores.given["dimension"], usual=collection in COLLECTIONS)
                except BaseException:
                    del stores.stores[collection]
                    put_off_teardown(stores)
                    raise
                if not admitted:
                    del stores.stores[collection]
                    raise ValueError("under this name, every read of the store raises")
            return stores.stores[collection]

        def write(method: str) -> Callable[..., None]:
            def noting(stores: Stores, collection: str, records: list[Any]) -> None:
                stores.at(collection)
                for each in records:
                    self.written |= {(each["id"], each["text"]), (each["id"], None), (None, each["text"])}
                getattr(adapter, method)(stores, collection, records)

            return noting

        writes = {method: write(method) for method in ("upsert", "add") if hasattr(adapter, method)}
        return type(adapter.__name__, (adapter,), {"at": at, **writes})

    def admit(self, store: Any, dimension: int, *, usual: bool) -> bool:
        """Where a name is not `usual`, reads that raise may be the store's way to refuse it."""
        admitted = self.knows_empty(store, dimension) or self.declared_scratch
        if usual and not admitted:
            raise StoreInUse(
                f"the kit cannot tell whether this {type(store).__name__} is empty: its search raised, as it would on "
                f"records of another dimension, and it has no count(). Nothing was written to it. The cases overwrite "
                f"and delete, so {_WAY_OUT}; if it already does, declare --cap scratch=true"
            )
        return admitted

    def knows_empty(self, store: Any, dimension: int) -> bool:
        """False if no read can tell. Raises if any shows a record that the kit did not write."""
        if client := recognise(store, _CLIENTS):
            return _has_only_our_collections(store, client.adapter)
        proofs, hints = _listings(store, dimension)
        listed = list(_answers(proofs))
        seen = {record for records in (*listed, *_answers(hints)) for record in records}
        paths = [*_SIZES, *(f"{path}.__len__" for kind, path in _CONTENTS.items() if kind in kinds_of(store))]
        sizes = [size for size in _answers([partial(_size, store, path) for path in paths]) if type(size) is int]
        if seen - self.written or (any(sizes) and not seen):
            raise StoreInUse(
                f"this {type(store).__name__} is not empty, and the cases would overwrite and delete its records. "
                f"Nothing was written to it; {_WAY_OUT}"
            )
        return bool(listed or sizes)


def _has_only_our_collections(client: Any, adapter: Any) -> bool:
    """The kit would touch no other, but the user's code after `yield` may."""
    listed = list(_answers([partial(adapter.names, client)]))
    if any(not re.match(f"{NAME}_", name) for names in listed for name in names):
        raise StoreInUse(f"this {type(client).__name__} is not empty. Nothing was written to it; {_WAY_OUT}")
    return bool(listed)


def put_off_teardown(stores: Stores) -> ExitStack:
    """The user's code after `yield` may empty the store. It is held, or garbage collection would run `finally`."""
    _HELD.append(teardown := stores.teardown.pop_all())
    return teardown


def _answers(reads: list[Callable[[], Any]]) -> Iterator[Any]:
    for read in reads:
        try:
            yield call(read)
        except Raised:
            continue


def _size(store: Any, path: str) -> Any:
    found = reduce(getattr, path.split("."), store)
    return found() if callable(found) else found


def _listings(store: Any, dimension: int) -> tuple[list[Callable[[], list[Seen]]], list[Callable[[], list[Seen]]]]:
    """Reads that give a record if there is any; and reads that may give none even so."""
    if hasattr(store, "filter_documents"):
        return [lambda: [(each.id, each.content) for each in store.filter_documents()]], []
    if "langchain_core.VectorStore" in kinds_of(store):
        return [
            lambda: [(each.id, each.page_content) for each, _ in store.similarity_search_with_score("any", k=1)],
            lambda: [(each.id, each.page_content) for each in store.similarity_search("any", k=1)],
        ], []

    def nearest() -> list[Seen]:
        from llama_index.core.vector_stores import VectorStoreQuery

        found = store.query(VectorStoreQuery(query_embedding=[1.0] * dimension, similarity_top_k=1))
        return [(name, None) for name in found.ids or [node.node_id for node in found.nodes or ()]]

    # To some of LlamaIndex's stores no ids means all, and to others none.
    return [nearest], [lambda: [(node.node_id, None) for node in store.get_nodes()]]
