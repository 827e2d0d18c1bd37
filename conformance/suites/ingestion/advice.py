"""The capability that would make a failure lawful."""

from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from conformance.contracts.ingestion import IngestionCaps
from conformance.contracts.values import MalformedReply
from conformance.engine.calling import Raised
from conformance.suites.ingestion import checks
from conformance.suites.ingestion.case import Document, Sync, Syncs

_OLD, _NEW, _OTHER = Document("a", "otter"), Document("a", "maple"), Document("b", "heron")
# For each check, the narrowest first.
_WAYS_OUT = {
    checks.removes.id: ("mode=upsert",),
    checks.no_stale.id: ("mode=append",),
    checks.isolation.id: ("mode=mirror",),
    checks.idempotent.id: ("mode=mirror",),
    checks.reuse.id: ("reuse=documents", "reuse=none"),
    checks.survives_failure.id: ("cleanup=each_batch",),
    checks.keeps_old.id: ("on_failure=any",),
}
# A pipeline of another mode fails the plainest case too. One that does not has a fault, which that mode would hide.
_PLAINEST = {
    checks.removes.id: Syncs((Sync((_OLD, _OTHER)), Sync((_OLD,)))),
    checks.no_stale.id: Syncs((Sync((_OLD,)), Sync((_NEW,)))),
}


def advice(
    failed: Callable[[Syncs, IngestionCaps], set[str]], case: Syncs, check: str, caps: IngestionCaps
) -> str | None:
    with suppress(Raised, MalformedReply):
        if check in _PLAINEST and check not in failed(_PLAINEST[check], caps):
            return None
        others = failed(case, caps) - {check} if check in _WAYS_OUT else set()
        for way_out in _WAYS_OUT.get(check, ()):
            key, _, value = way_out.partition("=")
            # It is no way out if another check then fails in this one's place.
            if getattr(caps, key) != value and failed(case, replace(caps, **{key: value})) <= others:
                return way_out
    return None
