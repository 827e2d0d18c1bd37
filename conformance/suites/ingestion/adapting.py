"""Takes as a pipeline a function that makes a library's."""

import inspect
from typing import Any

from conformance.contracts.values import SubjectDied
from conformance.engine.calling import Raised, call, takes
from conformance.engine.errors import UsageError
from conformance.engine.suite import Adapted
from conformance.suites.ingestion.adapters import langchain, llama_index
from conformance.suites.ingestion.embedder import Embedder
from conformance.suites.recognising import recognise
from conformance.suites.signatures import parameters, refuse_yielding


def adapt(target: Any) -> Adapted | None:
    if inspect.isfunction(target) and parameters(target)[:1] == ["embed_model"] and takes(target, 1):
        refuse_yielding(target, "pipeline")
        return adapt_factory(target, _made(target))
    if llama_index.PIPELINE.matches(target):
        raise UsageError("each case needs a new IngestionPipeline: name a function that makes one")
    if not hasattr(target, "open_index") and all(callable(getattr(target, name, None)) for name in ("sync", "chunks")):
        raise UsageError("it looks like an ingestion pipeline: name a function open_index(embed) that returns one")
    return None


def adapt_factory(factory: Any, made: object) -> Adapted | None:
    if not llama_index.PIPELINE.matches(made):
        return None
    refuse_yielding(factory, "pipeline")
    return llama_index.PIPELINE.adapted("open_index", factory, made)


def made_by_preset(make: Any) -> Adapted | None:
    found = recognise(made := _made(make), (*llama_index.RECOGNISERS, *langchain.RECOGNISERS))
    return found.adapted("open_index", make, made) if found else None


def _made(make: Any) -> object:
    try:
        return call(
            lambda: make(llama_index.embedding(Embedder().embed)) if llama_index.needs_embedding(make) else make()
        )
    except (Raised, SubjectDied) as error:
        raise UsageError(f"it could not make a pipeline: {error}") from None
