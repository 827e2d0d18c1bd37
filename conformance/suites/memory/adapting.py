"""Takes as a memory a function that makes a library's store."""

import inspect
from typing import Any

from msgspec.structs import replace

from conformance.contracts.values import SubjectDied
from conformance.engine.calling import Raised, call
from conformance.engine.errors import UsageError
from conformance.engine.suite import Adapted
from conformance.suites.memory.adapters import adk, crewai, haystack, langgraph, mem0
from conformance.suites.recognising import recognise
from conformance.suites.signatures import parameters

_LIBRARIES = (langgraph, mem0, adk, crewai, haystack)
_RECOGNISERS = [each for library in _LIBRARIES for each in library.RECOGNISERS]


def adapt(target: Any) -> Adapted | None:
    if inspect.isfunction(target) and parameters(target) == ["index"]:
        return made_by(target)
    if not hasattr(target, "open_memory") and all(callable(getattr(target, name, None)) for name in ("put", "get")):
        raise UsageError("it looks like a memory store: name a function open_memory() that returns one")
    return None


def adapt_factory(factory: Any, made: object) -> Adapted | None:
    """The store itself must come from each call, and not something to enter or to wait for."""
    adapted = made_by(factory) if recognise(made, _RECOGNISERS) else None
    return adapted and replace(adapted, if_named=recognise(made, haystack.RECOGNISERS) is not None)


def made_by(make: Any) -> Adapted | None:
    no_index = [None] * (parameters(make)[:1] == ["index"])
    try:
        [made] = call(lambda: [make(*no_index)])
    except (Raised, SubjectDied) as error:
        raise UsageError(f"it could not make a store: {error}") from None
    found = recognise(made, _RECOGNISERS)
    return found.adapted("open_memory", make, made) if found else None
