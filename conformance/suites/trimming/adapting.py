"""Takes as a trimmer a function of the budget that makes a library's one."""

import inspect
from functools import partial
from types import SimpleNamespace
from typing import Any

from conformance.contracts.values import SubjectDied
from conformance.engine import dictionary
from conformance.engine.calling import Raised, call, takes
from conformance.engine.errors import UsageError
from conformance.engine.excerpts import excerpt
from conformance.engine.suite import Adapted
from conformance.suites.recognising import recognise
from conformance.suites.signatures import parameters
from conformance.suites.trimming.adapters import (
    BUDGET,
    Known,
    autogen,
    haystack,
    langchain,
    litellm,
    llama_index,
    semantic_kernel,
)

_LIBRARIES = (autogen, haystack, langchain, litellm, llama_index, semantic_kernel)
_RECOGNISERS = tuple(each for library in _LIBRARIES for each in library.RECOGNISERS)


def adapt(make: Any) -> Adapted | None:
    # It is told by a name, since calling a function that is meant for something else could do harm.
    if not (inspect.isfunction(make) and takes(make, 1) and parameters(make)[0] == "budget"):
        return None
    try:
        made = call(make, BUDGET)
    except (Raised, SubjectDied) as error:
        raise UsageError(f"with the budget {BUDGET}, it failed: {error}") from None
    if not isinstance(found := recognise(made, _RECOGNISERS), Known):
        raise UsageError(
            f"it returned a {type(made).__name__}; a function of the budget must return a library's trimmer that "
            "docs/trimming.md lists, or else write trim(messages, budget)"
        )
    dictionary.note_class(type(made))
    capabilities = found.capabilities(made)
    other_calls = {name: partial(found.adapter, make, method=name) for name in found.twins if hasattr(made, name)}
    part = SimpleNamespace(
        trim=partial(found.adapter, make), count_tokens=partial(found.counter, made), other_calls=other_calls
    )
    source = f"""import functools
{excerpt(found.adapter, found.counter)}

trim = functools.partial({found.adapter.__name__}, subject)
count_tokens = functools.partial({found.counter.__name__}, subject({BUDGET}))
"""
    if inspect.iscoroutinefunction(found.adapter):
        source += "import asyncio\n\nawaited, trim = trim, lambda *given: asyncio.run(awaited(*given))\n"
    return Adapted(part, source, capabilities)
