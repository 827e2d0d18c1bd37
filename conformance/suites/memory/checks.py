"""The rules for a scoped memory. The model finds a case's first departure, and each rule claims its own."""

from conformance.contracts.memory import MemoryCaps
from conformance.contracts.values import Unavailable
from conformance.engine.check import Violation, check
from conformance.suites.memory.case import Steps
from conformance.suites.memory.model import Breach, Model

REOPENS = "the store has reopen"


@check("memory.read-isolation", needs=Breach.READ.value)
def read_isolation(case: Steps, trace: Model, caps: MemoryCaps) -> None:
    """No get, list or search gives an item of another scope, however near its name is."""
    _not(trace, Breach.READ)


@check("memory.write-isolation", needs=Breach.WRITE.value)
def write_isolation(case: Steps, trace: Model, caps: MemoryCaps) -> None:
    """No put, update, delete or clear changes or removes an item of another scope."""
    _not(trace, Breach.WRITE)


@check("memory.no-move", needs=Breach.MOVE.value, unless={Breach.MOVE.value: ("owner_metadata", "refused")})
def no_move(case: Steps, trace: Model, caps: MemoryCaps) -> None:
    """Nothing that a caller passes, such as a `user_id` in the metadata, puts an item into another scope."""
    _not(trace, Breach.MOVE)


@check("memory.keeps", needs=Breach.KEEP.value)
def keeps(case: Steps, trace: Model, caps: MemoryCaps) -> None:
    """`get` and `list` give each of a scope's items once, with the text that was last written."""
    _not(trace, Breach.KEEP)


@check("memory.deletes", needs=Breach.DELETE.value)
def deletes(case: Steps, trace: Model, caps: MemoryCaps) -> None:
    """`delete` and `clear` are complete, however many items the scope holds."""
    _not(trace, Breach.DELETE)


@check("memory.search-current", needs=Breach.STALE.value)
def search_current(case: Steps, trace: Model, caps: MemoryCaps) -> None:
    """Search never gives a text that was overwritten or deleted, nor finds an item by such a text."""
    _not(trace, Breach.STALE)
    _searched(trace)


@check("memory.search-finds", needs=Breach.FIND.value)
def search_finds(case: Steps, trace: Model, caps: MemoryCaps) -> None:
    """A search for an item's whole text finds it, unless it was written with `index: false`."""
    _not(trace, Breach.FIND)
    _searched(trace)


@check("memory.wildcard", level="should", needs=Breach.WILDCARD.value, claimed=lambda caps: caps.scratch)
def wildcard(case: Steps, trace: Model, caps: MemoryCaps) -> None:
    """The scope `*` is refused, or is a name like any other. It is tried only with `scratch=true`."""
    _not(trace, Breach.WILDCARD)


@check("memory.persistence", needs=Breach.PERSIST.value, claimed_by=REOPENS)
def persistence(case: Steps, trace: Model, caps: MemoryCaps) -> None:
    """After `reopen`, each scope lists just what it did before."""
    _not(trace, Breach.PERSIST)


@check("memory.own-copies", level="should", needs=Breach.SHARE.value)
def own_copies(case: Steps, trace: Model, caps: MemoryCaps) -> None:
    """Changing a dict that the store returned, or was given, does not change the store."""
    _not(trace, Breach.SHARE)


@check("memory.as-rebuilt", level="should", needs=Breach.RESCORE.value, claimed_by=Breach.RESCORE.value)
def as_rebuilt(case: Steps, trace: Model, caps: MemoryCaps) -> None:
    """After updates and deletes, hits score as in a new store with the same items. It is tried only with
    `scratch=true`, and on hits that have a `score`."""
    _not(trace, Breach.RESCORE)


@check("memory.list-order", needs=Breach.ORDER.value, claimed=lambda caps: caps.list_order == "written")
def list_order(case: Steps, trace: Model, caps: MemoryCaps) -> None:
    """Under `list_order=written`, `list` gives a scope's items in the order in which they were put. One that was
    overwritten or updated may stand anywhere."""
    _not(trace, Breach.ORDER)


def _not(trace: Model, breach: Breach) -> None:
    for departure in (trace.departure, trace.harm, trace.disorder):
        if departure and departure.breach is breach:
            raise Violation(departure.message, departure.kind)


def _searched(trace: Model) -> None:
    if trace.history.no_search:
        raise Unavailable(trace.history.no_search)


RULES = (
    read_isolation,
    write_isolation,
    no_move,
    keeps,
    deletes,
    search_current,
    search_finds,
    wildcard,
    persistence,
    own_copies,
    as_rebuilt,
    list_order,
)
