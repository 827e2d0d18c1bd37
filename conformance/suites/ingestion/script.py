"""A failing case as plain Python that states the rule, for a maintainer who has the library but not the kit."""

from conformance.contracts.ingestion import IngestionCaps
from conformance.engine.excerpts import excerpt
from conformance.suites.ingestion import checks
from conformance.suites.ingestion.case import Sync, Syncs
from conformance.suites.ingestion.embedder import Embedder

# Those that come down to one rule: the index equals what new pipelines make of its documents.
_STATED = (
    checks.complete,
    checks.own_source,
    checks.no_stale,
    checks.removes,
    checks.no_doubles,
    checks.as_rebuilt,
    checks.recovers,
    checks.isolation,
    checks.idempotent,
)
_START = """\
import asyncio
import time


def sync(documents, fails=0, once=False, twin=False):
    time.sleep(0.002)
    embedder.arm(fails, once)
    try:
        asyncio.run(index.sync_async(documents)) if twin and hasattr(index, "sync_async") else index.sync(documents)
    except EmbeddingFailed:
        print("the embedder failed")
        return
    if mode == "mirror":
        due.clear()
    due.update({ascii(each) if mode == "append" else each["id"]: each for each in documents})


def held(index):
    return [(each["source"], each["text"], ascii(sorted(each["metadata"].items()))) for each in index.chunks()]


embedder, due = Embedder(), {}
index = open_index(embedder.embed)"""
_END = """\
got, wanted = sorted(held(index)), []
for document in due.values():
    fresh = open_index(Embedder().embed)
    fresh.sync([document])
    wanted += held(fresh)
right = set(wanted) <= set(got) if mode == "append" else got == sorted(wanted)
assert right, f"the index holds {got!a}; fresh builds give {sorted(wanted)!a}\""""


def script(case: Syncs, check: str, caps: IngestionCaps) -> str | None:
    """None unless the case ends in a sync that succeeds, and a fresh build is another case than this one."""
    syncs = [step for step in case.steps if isinstance(step, Sync)]
    if (
        check not in (each.id for each in _STATED)
        or sum(len(step.by_id()) + 1 for step in syncs) < 3
        or syncs[-1].fails
    ):
        return None
    lines = [excerpt(Embedder), _START, f"mode = {caps.mode!a}"]
    for step in case.steps:
        if isinstance(step, Sync):
            more = "".join(f", {name}={value}" for name in ("fails", "once", "twin") if (value := getattr(step, name)))
            lines.append(f"sync({[each.given() for each in step.by_id().values()]!a}{more})")
        else:
            lines.append("index.reopen()")
    return "\n".join((*lines, _END))
