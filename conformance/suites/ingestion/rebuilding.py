"""What new pipelines tell: the chunks that a document should have, and whether a failed sync is a fault's cause."""

import re
from collections import Counter

from msgspec.structs import replace

from conformance.stateful.model import Fresh
from conformance.stateful.refusals import Refused
from conformance.suites.ingestion.case import Document, Sync, Syncs
from conformance.suites.ingestion.chunks import Chunks, difference, read
from conformance.suites.ingestion.words import made_up

_TIME = re.compile(r'"?(\d{10}|\d{4}-\d\d-\d\d)')


def unlike_fresh(fresh: Fresh[Syncs], document: Document, chunks: Chunks) -> tuple[str, str] | None:
    try:
        built = _built(fresh, Sync((document,)))[document.id]
        if not (found := difference(chunks, built)) or found[0] != "metadata":
            return found
        # A pipeline may add an id, a counter or the time. These differ in a build that comes after another sync.
        other = Document(f"other-{document.id}"[:20], made_up(0))
        again = _built(fresh, Sync((other,)), Sync((other, document)))[document.id]
    except Refused:
        return None
    first, second = ({pair for chunk in each for pair in chunk.metadata} for each in (built, again))
    times = {key for key, value in first if _TIME.match(value) and key not in document.metadata}
    passing = times | {key for key, _ in first ^ second}
    return difference(_without(passing, chunks), _without(passing, built))


def needs_a_failure(fresh: Fresh[Syncs], case: Syncs, rule: str) -> bool:
    """Whether the rule holds both when the failing syncs succeed and when they are left out."""
    calm = [replace(step, fails=0) if isinstance(step, Sync) else step for step in case.steps]
    for steps in (calm, [step for step, same in zip(case.steps, calm, strict=True) if step == same]):
        with fresh(Syncs(tuple(steps))) as model:
            model.play(steps)
        model.conclude(fresh)
        if rule in model.trace.departures:
            return False
    return True


def _built(fresh: Fresh[Syncs], *steps: Sync) -> dict[str, Chunks]:
    with fresh(Syncs(steps)) as model:
        for step in steps:
            model.send(step)
        return read(model.store)


def _without(keys: set[str], chunks: Chunks) -> Chunks:
    return Counter(
        chunk._replace(metadata=tuple(pair for pair in chunk.metadata if pair[0] not in keys))
        for chunk in chunks.elements()
    )
