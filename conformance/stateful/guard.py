"""The kit writes and deletes only in a store that it knows to be disposable. This is how it finds out.

Each function takes a model of the suite's probe, whose first step writes one record and whose second removes it.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from conformance.engine.calling import Raised
from conformance.stateful.model import Model
from conformance.stateful.refusals import Refused
from conformance.stateful.trace import Departure
from conformance.stateful.watch import Watch, is_in_this_process, watching

AnyModel = Model[Any, Any]


def is_shared(start: Callable[[], AnyModel]) -> bool:
    """For a store that was declared disposable: whether one open sees what another wrote."""
    with suppress(Raised), (model := start()).store:  # the cases will show a crash
        return _write(model) and _shows_again(model)
    return False


def why_not_disposable(start: Callable[[], AnyModel]) -> str | None:
    """A store that is not is left open, since closing a scratch store may well delete it."""
    with watching() as watch:
        try:
            cause = _why_not(model := start(), watch)
        except Exception as error:
            # A call that the watch stopped may end in any error.
            if sign := watch.found():
                return sign
            if isinstance(error, Raised) and not error.programming_error:
                return f"it raised {error}, so the kit cannot tell"
            raise
        if cause := cause or watch.found():
            return cause
    model.store.close()
    return None


def _why_not(model: AnyModel, watch: Watch) -> str | None:
    """It reads first, and writes only if nothing speaks of a store outside the run."""
    holds = model.holds()
    if sign := watch.found():
        return sign
    if holds:
        return "a new store is not empty"
    if not _write(model):
        # If nothing has left this process, a store that loses the record is only faulty.
        return None if is_in_this_process() else "a record that was written could not be read, so the kit cannot tell"
    if _shows_beside(model) or _shows_again(model):
        return "what is written to one store shows in the next"
    return None


def _write(model: AnyModel) -> bool:
    with suppress(Departure, Refused):
        model.do(0, model.case.steps[0])
    return model.holds()


def _shows_beside(model: AnyModel) -> bool:
    """Asked while the first store is open, since closing that may delete what it wrote."""
    first, model.store.target = model.store.target, model.store.another()
    if not (shows := _shows(model)):
        model.store.close()
        model.store.target = first
    return shows


def _shows_again(model: AnyModel) -> bool:
    """Asked after the first store is closed, since that may be when it saves."""
    model.store.close()
    model.store.target = model.store.another()
    return _shows(model)


def _shows(model: AnyModel) -> bool:
    if shows := model.holds():
        with suppress(Departure, Refused, Raised):
            model.do(1, model.case.steps[1])
    return shows
