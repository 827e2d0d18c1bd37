"""The kit writes and deletes only in a store that it knows to be disposable. This is how it finds out.

Each function takes a model of the suite's probe, whose first step writes one record and whose second removes it.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from conformance.contracts.values import MalformedReply, Unavailable
from conformance.engine.calling import Raised
from conformance.stateful.model import Fresh, Model
from conformance.stateful.refusals import Refused
from conformance.stateful.trace import Departure, Trace
from conformance.stateful.watch import Watch, is_in_this_process

AnyModel = Model[Any, Any]
_WITHHELD = "under these names even a new store gives {}; it may be yours, so it is not shown"
_SHARED = "what is written to one store shows in the next"


def is_shared(start: Callable[[], AnyModel]) -> bool:
    """For a store that was declared disposable: whether one open sees what another wrote."""
    with suppress(Raised), (model := start()).store:  # the cases will show a crash
        if shared := _write(model) and _shows_again(model):
            with suppress(Exception):
                model.wipe()
        return shared
    return False


def why_not_disposable(start: Callable[[], AnyModel], watch: Watch) -> str | None:
    """A store that is not is left open, since closing a scratch store may well delete it."""
    if sign := watch.found():  # opening it may be what empties it
        return sign
    with watch.on():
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
    return watch.sign


@contextmanager
def guarding(watch: Watch, refuse: Callable[[str], Exception]) -> Iterator[None]:
    """Around a case, whose calls may reach a file of the user's that the probe's did not."""
    try:
        with watch.on():
            yield
    finally:
        if watch.sign:
            raise refuse(watch.sign) from None


def starts_with_data(fresh: Fresh[Any], case: Any) -> bool:
    """A new store may be a copy of the user's data, which shows under names that the probe did not try."""
    with suppress(MalformedReply):
        return _gives_anything(fresh, case)
    return False


def withhold(trace: Trace) -> None:
    """Earlier cases may have left it. A fresh process, in which each finding is confirmed, can tell."""
    trace.answers.clear()
    for departure in trace.departures.values():
        departure.args = (_WITHHELD.format("data"),)


def withhold_malformed(error: MalformedReply, fresh: Fresh[Any], case: Any) -> None:
    try:
        if not error.ends_process:
            _gives_anything(fresh, case)
    except MalformedReply:
        error.args = (_WITHHELD.format("a reply that does not fit the contract"),)


def _gives_anything(fresh: Fresh[Any], case: Any) -> bool:
    with suppress(Departure, Refused, Raised, Unavailable), fresh(case) as other:
        return bool(other.gives_anything())
    return False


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
    if not (_shows_beside(model) or _shows_again(model)):
        return None
    # The subject's own calls are not yet known to be sound, so they are the last resort.
    gone = _remove_made(model, watch)
    with suppress(Departure, Refused, Raised):
        if not gone:
            model.do(1, model.case.steps[1])
            gone = not model.holds()
    return _SHARED + f". The kit could not take back its one record: {model.case.steps[0].words()}" * (not gone)


def _remove_made(model: AnyModel, watch: Watch) -> bool:
    """True if the record went with them. A read may make a file again."""

    def remove() -> None:
        for path in watch.removable:
            with suppress(OSError):
                Path(path).unlink()

    remove()
    try:
        return not model.holds()
    except Raised:
        return bool(watch.removable)
    finally:
        remove()


def _write(model: AnyModel) -> bool:
    with suppress(Departure, Refused):
        model.do(0, model.case.steps[0])
    return model.holds()


def _shows_beside(model: AnyModel) -> bool:
    """Asked while the first store is open, since closing that may delete what it wrote."""
    first, model.store.target = model.store.target, model.store.another()
    if not (shows := model.holds()):
        model.store.close()
        model.store.target = first
    return shows


def _shows_again(model: AnyModel) -> bool:
    """Asked after the first store is closed, since that may be when it saves."""
    model.store.close()
    model.store.target = model.store.another()
    return model.holds()
