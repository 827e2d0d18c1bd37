"""Takes a function that makes a store of LangChain, LlamaIndex or Haystack."""

import inspect
from contextlib import closing
from types import SimpleNamespace
from typing import Any

from conformance.contracts.values import SubjectDied, Unavailable
from conformance.engine.calling import Raised, call
from conformance.engine.errors import UsageError
from conformance.engine.suite import Adapted
from conformance.suites.vectors.adapters import haystack, langchain, llama_index
from conformance.suites.vectors.adapters.stores import Stores

_DIMENSION = 2
_FRAMEWORKS = "a LangChain VectorStore, a LlamaIndex vector store or a Haystack DocumentStore"
_NAME_A_DIALECT = (
    "LangChain's stores differ in their filters: declare --cap dialect=mongo, faiss or equals; or give the function "
    "an attribute to_filter that translates the contract's; or declare --cap operators=none"
)


def made_by(make: Any) -> Adapted:
    """For a function whose parameters say that it makes a store."""
    embeds = any(name.startswith("embedding") for name in inspect.signature(make).parameters)
    try:
        with closing(call(langchain.LangChainStores if embeds else Stores, make, _DIMENSION)) as stores:
            store = call(stores.at, "docs")
    except (Raised, SubjectDied, Unavailable) as error:
        raise UsageError(f"it could not make a store: {error}") from None
    if adapted := with_store(make, store):
        return adapted
    raise UsageError(
        f"it returned a {type(store).__name__}, not {_FRAMEWORKS}; for a store of your own, name it open_vectors"
    )


def with_store(make: Any, store: Any) -> Adapted | None:
    if not (found := _adapter(make, store)):
        return None
    adapter, capabilities = found
    _try_out(adapter, make)
    part = SimpleNamespace(open_vectors=lambda dimension: adapter(make, dimension))
    if adapter is langchain.LangChainStores and not hasattr(make, "to_filter"):
        part.without_dialect = _NAME_A_DIALECT
    return Adapted(part, capabilities)


def _adapter(make: Any, store: Any) -> tuple[type[Stores], dict[str, object]] | None:
    kinds = {f"{kind.__module__.partition('.')[0]}.{kind.__name__}" for kind in type(store).__mro__}
    if "langchain_core.VectorStore" in kinds:
        if not any(name.startswith("embedding") for name in inspect.signature(make).parameters):
            raise UsageError("the kit supplies the embeddings: name a function make_store(embedding)")
        if "langchain_core.InMemoryVectorStore" in kinds:
            return langchain.LangChainInMemory, {"dialect": "equals"}
        return langchain.LangChainStores, {}
    if "llama_index.BasePydanticVectorStore" in kinds:
        return llama_index.LlamaIndexStores, {}
    if hasattr(store, "write_documents") and hasattr(store, "filter_documents"):
        dot = getattr(store, "embedding_similarity_function", None) == "dot_product"
        deletes = hasattr(store, "delete_by_filter")
        adapter = haystack.HaystackStoresThatDeleteByFilter if deletes else haystack.HaystackStores
        return adapter, {"dialect": "haystack", **({"metric": "dot"} if dot else {})}
    return None


def _try_out(adapter: Any, make: Any) -> None:
    """The cases overwrite and delete, so they must never meet a store that is in use."""
    name, vector = "00000000-0000-4000-8000-000000000000", [1.0] * _DIMENSION
    try:
        with closing(call(adapter, make, _DIMENSION)) as stores:

            def holds_any(collection: str) -> bool:
                try:
                    return bool(call(stores.search, collection, vector, 1, None))
                except Raised as error:
                    # Some stores cannot be searched before their first write. The checks will say so.
                    if error.name == "NotImplementedError":
                        raise
                    return False

            if holds_any("docs"):
                raise UsageError("its store is not empty, and the cases would delete from it; give each call a new one")
            call(stores.upsert, "docs", [{"id": name, "vector": vector, "text": "text", "metadata": {"tenant": "a"}}])
            try:
                call(stores.get, "docs", [name])
                # With a name for each, sharing is the store's fault, and a check finds it.
                if "collection" not in inspect.signature(make).parameters and holds_any("notes"):
                    raise UsageError("two of its stores share their records; give the function a parameter collection")
            finally:
                call(stores.delete, "docs", [name])
    except Raised as error:
        # Any other error is for the checks to report, with a case.
        if error.name == "NotImplementedError":
            raise UsageError(f"its store lacks a method that the contract needs: {error}") from None
