"""Takes as a history a function or a class that makes a library's history, session or store."""

import functools
import inspect
from typing import Any

from conformance.contracts.values import SubjectDied
from conformance.engine.calling import Raised, call
from conformance.engine.errors import UsageError
from conformance.engine.scratch import random_name
from conformance.engine.suite import Adapted
from conformance.suites.history.adapters import NAMES, PLACES, Adapter, adk, langchain, llama_index, openai_agents
from conformance.suites.recognising import recognise
from conformance.suites.signatures import parameters, refuse_yielding

_RECOGNISERS = [each for library in (langchain, llama_index, openai_agents, adk) for each in library.RECOGNISERS]
_TAKES = f"{NAMES[0]}, and perhaps one of {', '.join(PLACES)}"


def adapt(target: Any) -> Adapted | None:
    if inspect.isroutine(target) or inspect.isclass(target):
        if not (given := {*NAMES, *PLACES}.intersection(parameters(target))):
            return None
        needed = {name for name, each in inspect.signature(target).parameters.items() if _is_needed(each)}
        if not needed <= given:
            return None
        if given.intersection(NAMES):
            refuse_yielding(target, "history")
        return made_by(target)
    if recognise(target, _RECOGNISERS):
        raise UsageError(f"each case needs a new history: name a function that returns one. It may take {_TAKES}")
    if not hasattr(target, "open_history") and all(
        callable(getattr(target, name, None)) for name in ("append", "read")
    ):
        raise UsageError("it looks like a history store: name a function open_history() that returns one")
    return None


def adapt_factory(factory: Any, made: object) -> Adapted | None:
    """The history itself must come from each call, and not something to enter."""
    return made_by(factory) if recognise(made, _RECOGNISERS) else None


def made_by(make: Any) -> Adapted | None:
    trial = Adapter(make := _waited_for(make))
    try:
        [made] = call(lambda: [trial.at(random_name())])
        if not (found := recognise(made, _RECOGNISERS)):
            return None
        call(trial.close)
    except (Raised, SubjectDied) as error:
        raise UsageError(f"it could not make a history: {error}") from None
    return found.adapted("open_history", make, made)


def _is_needed(parameter: inspect.Parameter) -> bool:
    return parameter.default is parameter.empty and parameter.kind not in (
        parameter.VAR_KEYWORD,
        parameter.VAR_POSITIONAL,
    )


def _waited_for(make: Any) -> Any:
    if not inspect.iscoroutinefunction(inspect.unwrap(make)):
        return make
    return functools.wraps(make)(lambda **given: call(make, **given))
