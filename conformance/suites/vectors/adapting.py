"""Takes a function that makes a store of LangChain, LlamaIndex or Haystack, or a database's client."""

import inspect
import uuid
from contextlib import ExitStack, closing, suppress
from typing import Any

from conformance.contracts.values import SubjectDied, Unavailable
from conformance.contracts.vectors import VectorCaps
from conformance.engine.calling import Raised, call
from conformance.engine.errors import StoreInUse, UsageError
from conformance.engine.suite import Adapted
from conformance.suites.recognising import recognise
from conformance.suites.vectors.adapters import (
    chroma,
    haystack,
    lancedb,
    langchain,
    langchain_stores,
    llama_index,
    mem0,
    qdrant,
)
from conformance.suites.vectors.adapters.stores import Stores
from conformance.suites.vectors.emptiness import Guard, put_off_teardown

_DIMENSION = 2
_LIBRARIES = (langchain_stores, llama_index, haystack, mem0, chroma, qdrant, lancedb)
_RECOGNISERS = [each for library in _LIBRARIES for each in library.RECOGNISERS]
_FRAMEWORKS = "a LangChain VectorStore, a LlamaIndex vector store, a Haystack DocumentStore"
_CLIENTS = "a client of Chroma, Qdrant or LanceDB"
_NAME_A_DIALECT = (
    "LangChain's stores differ in their filters: declare --cap dialect=mongo, faiss or equals; or give the function "
    "an attribute to_filter that translates the contract's; or declare --cap operators=none"
)


class Opener:
    def __init__(self, make: Any, adapter: type[Stores]) -> None:
        self.make, self.adapter, self.guard = make, adapter, Guard()
        self.guarded = self.guard.guarded(adapter)
        # Of the store that showed which adapter fits.
        self.first_teardown = ExitStack()

    def open_vectors(self, dimension: int) -> Any:
        return self.guarded(self.make, dimension)

    def set_up_for(self, caps: VectorCaps) -> None:
        self.guard.declared_scratch = caps.scratch
        try:
            if caps.scratch:
                call(self.first_teardown.close)
            self._try_out()
        except Raised as error:
            # Any other error is for the checks to report, with a case.
            if error.name == "NotImplementedError":
                raise UsageError(f"the store lacks a method that the contract needs: {error}") from None
        translates = not issubclass(self.adapter, langchain.LangChainStores) or hasattr(self.make, "to_filter")
        if caps.operators and caps.dialect == "kit" and not translates:
            raise UsageError(_NAME_A_DIALECT)

    def _try_out(self) -> None:
        name, vector = str(uuid.uuid4()), [1.0] * _DIMENSION
        with closing(call(self.open_vectors, _DIMENSION)) as stores:
            for collection in ("docs", "notes"):
                call(stores.at, collection)
            call(stores.upsert, "docs", [{"id": name, "vector": vector, "text": "text", "metadata": {"tenant": "a"}}])
            try:
                call(stores.get, "docs", [name])
                call(stores.search, "docs", vector, 1, None)
                # With a name for each, sharing is the store's fault, and a check finds it.
                if "collection" not in inspect.signature(self.make).parameters and (
                    call(stores.get, "notes", [name]) or call(stores.search, "notes", vector, 1, None)
                ):
                    raise StoreInUse("two of the stores share their records; give the function a parameter collection")
            finally:
                call(stores.delete, "docs", [name])


def made_by(make: Any) -> Adapted:
    """For a function whose parameters say that it makes a store."""
    try:
        first = call(langchain.LangChainStores if _embeds(make) else Stores, make, _DIMENSION)
        store = call(first.at, "docs")
    except (Raised, SubjectDied, Unavailable) as error:
        raise UsageError(f"it could not make a store: {error}") from None
    teardown = put_off_teardown(first)
    if not (adapted := with_store(make, store)):
        raise UsageError(
            f"it returned a {type(store).__name__}, not {_FRAMEWORKS} or {_CLIENTS}; "
            "for a store of your own, name it open_vectors"
        )
    opener = adapted.part
    assert isinstance(opener, Opener)
    opener.first_teardown = teardown
    if opener.guard.knows_empty(store, _DIMENSION):
        with suppress(Raised):  # the first case reports it
            call(teardown.close)
    return adapted


def with_store(make: Any, store: Any) -> Adapted | None:
    if not (found := recognise(store, _RECOGNISERS)):
        return None
    adapter: Any = found.adapter
    if issubclass(adapter, langchain.LangChainStores) and not _embeds(make):
        raise UsageError("the kit supplies the embeddings: name a function make_store(embedding)")
    capabilities = dict(found.capabilities(store))
    if hasattr(make, "to_filter") and capabilities.get("dialect") in ("faiss", "mongo"):  # it takes the contract's
        del capabilities["dialect"]
    return Adapted(Opener(make, adapter), None, capabilities)


def made_by_preset(make: Any) -> Adapted | None:
    """A preset made a private place for its stores, so they need no guard."""
    with closing((langchain.LangChainStores if _embeds(make) else Stores)(make, _DIMENSION)) as stores:
        found = recognise(store := stores.at("docs"), _RECOGNISERS)
        return found.adapted("open_vectors", make, store) if found else None


def _embeds(make: Any) -> bool:
    return any(name.startswith("embedding") for name in inspect.signature(make).parameters)
