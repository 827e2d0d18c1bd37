"""The rules for what a snapshot says."""

import re

from conformance.contracts.pool import IDENTITY_DOMAIN, IDENTITY_SCHEMA, PoolCaps
from conformance.contracts.values import Json
from conformance.engine.check import Violation, check
from conformance.engine.display import show
from conformance.suites.pool.case import PoolCase
from conformance.suites.pool.trace import COUNTERS, Trace, aggregate

OPENED = "a pool was opened"
SCHEDULER = "a snapshot had a scheduler"
RESERVABLE = "the pool had reserve and release"
FULL = "a reserve met a full pool"
CONTENDED = "more threads asked than slots were free"
PADDED, NON_ASCII = "a name was padded", "a name was not ASCII"
DEFAULT_PORT, OTHER_PORT = "a default port was written out", "the port was not the default"
UPPER_CASE = "the host had capitals"


@check("pool.schema", needs=OPENED)
def schema(case: PoolCase, trace: Trace, caps: PoolCaps) -> None:
    """A snapshot has the contract's fields and types, the fixture's required fields, and a well-formed identity."""
    for sample in trace.all_samples():
        if isinstance(sample.parsed, str):
            raise Violation(f"{sample.when}, the snapshot is {show(sample.json, 80)}: {sample.parsed}", "shape")
        missing = [key for key in case.limits.required_snapshot_fields if key not in sample.json]
        missing += [key for key in case.limits.required_identity_fields if key not in sample.json["pool"]["identity"]]
        if missing:
            raise Violation(f"{sample.when}, the snapshot lacks {show(missing)}", "required")
        found = sample.health.pool.identity
        if (names := (found.schema, found.domain)) != (wanted := (IDENTITY_SCHEMA, IDENTITY_DOMAIN)):
            raise Violation(f"the identity's schema and domain are {show(names)}, not {show(wanted)}", "domain")
        if not re.fullmatch("sha256:[0-9a-f]{64}", found.digest):
            raise Violation(f"the digest is {show(found.digest)}, not sha256: and 64 lower-case hex digits", "digest")


@check("pool.identity-stable", needs=OPENED, after=schema)
def identity_stable(case: PoolCase, trace: Trace, caps: PoolCaps) -> None:
    """The identity never changes, and is the same for routes that differ only in the key or the URL's path."""
    for what, sample in [*(("time", sample) for sample in trace.own_samples()), *trace.twins.items()]:
        if (now := sample.health.pool.identity.digest) != (first := trace.samples[0].health.pool.identity.digest):
            raise Violation(f"the digest is {first} on opening, but {now} {sample.when}", what)


@check("pool.identity", needs=(PADDED, NON_ASCII, DEFAULT_PORT, OTHER_PORT, UPPER_CASE), after=identity_stable)
def identity(case: PoolCase, trace: Trace, caps: PoolCaps) -> None:
    """The digest is SHA-256 over the domain, NUL, and compact sorted JSON of the trimmed names and the origin."""
    for sample in trace.samples[:1]:
        if (found := sample.health.pool.identity.digest) != (wanted := case.route.digest(trace.origin)):
            message = f"the digest is {found}; it must be {wanted}, from {case.route.preimage(trace.origin)}"
            raise Violation(message, "formula")


@check("pool.bounds", needs=OPENED, after=schema)
def bounds(case: PoolCase, trace: Trace, caps: PoolCaps) -> None:
    """0 < `localMaxConcurrency` ≤ `maxConcurrency`, which is at most what the route and the fixture allow."""
    limit = case.route.max_concurrency or case.limits.max_concurrency
    for sample in trace.own_samples():
        local, size = sample.health.local_max_concurrency, sample.health.pool.max_concurrency
        if not 0 < size <= limit:
            raise Violation(f"{sample.when}, maxConcurrency is {size}; it must be 1 to {limit}", "pool")
        if not 0 < local <= size:
            raise Violation(f"{sample.when}, localMaxConcurrency is {local}; it must be 1 to {size}", "local")


@check("pool.conservation", needs=OPENED, after=bounds)
def conservation(case: PoolCase, trace: Trace, caps: PoolCaps) -> None:
    """Reserved and available slots are never negative, and add up to the local maximum."""
    for sample in trace.samples:
        reserved, free = sample.health.local_reserved, sample.health.local_available
        if reserved + free != (local := sample.health.local_max_concurrency) or min(reserved, free) < 0:
            kind = "negative" if reserved + free == local else "sum"
            raise Violation(f"{sample.when}, {reserved} are reserved and {free} available, of {local}", kind)


@check("pool.reservations", needs=FULL, after=conservation, claimed_by=RESERVABLE)
def reservations(case: PoolCase, trace: Trace, caps: PoolCaps) -> None:
    """`reserve` succeeds exactly when a slot is free, and `localReserved` counts the slots not yet released."""
    for attempt in trace.attempts:
        if attempt.granted != (attempt.held < (size := trace.samples[0].health.local_max_concurrency)):
            message = f"at step {attempt.step}, reserve gave {attempt.granted} with {attempt.held} of {size} held"
            raise Violation(message, "overbooked" if attempt.granted else "withheld")
    for sample in trace.samples if trace.reservable else ():
        if (reserved := sample.health.local_reserved) != sample.held:
            raise Violation(f"{sample.when}, localReserved is {reserved} with {sample.held} held", "count")


@check("pool.under-load", needs=CONTENDED, after=reservations, claimed_by=RESERVABLE)
def under_load(case: PoolCase, trace: Trace, caps: PoolCaps) -> None:
    """With several threads at once, no slot is given twice or withheld, and every snapshot adds up."""
    for load in trace.loads:
        size = trace.samples[0].health.local_max_concurrency
        free, during = size - load.held, f"during step {load.step}"
        if load.peak > free:
            raise Violation(f"{during}, the threads held {load.peak} slots with {free} free", "overbooked")
        if load.granted < min(free, load.threads):
            raise Violation(f"{during}, {load.granted} of {load.threads} threads got one of {free} slots", "withheld")
        most = load.held + load.threads
        for sample, own in load.samples:
            reserved, available = sample.health.local_reserved, sample.health.local_available
            if available < 0 or reserved + available != sample.health.local_max_concurrency:
                raise Violation(f"{during}, {reserved} are reserved and {available} available, of {size}", "torn")
            if not (least := load.held + own) <= reserved <= most:
                raise Violation(f"{during}, localReserved is {reserved} with {least} to {most} held", "count")


@check("pool.scheduler", needs=SCHEDULER, after=bounds, claimed_by=SCHEDULER)
def scheduler(case: PoolCase, trace: Trace, caps: PoolCaps) -> None:
    """A scheduler has the pool's identity and maximum. `active` is within that, and so is `pending` when idle."""
    for sample in trace.own_samples():
        pool, found = sample.health.pool, sample.health.scheduler
        if found and found.identity != pool.identity:
            raise Violation(f"{sample.when}, the scheduler's identity is not the pool's", "identity")
        if found and found.max_active != pool.max_concurrency:
            raise Violation(f"maxActive is {found.max_active}, but maxConcurrency {pool.max_concurrency}", "maximum")
        if found and found.active > found.max_active:
            raise Violation(f"{sample.when}, active is {found.active}, above maxActive {found.max_active}", "active")
    for sample in trace.samples:
        if (found := sample.health.scheduler) and not sample.held and found.pending > found.max_active:
            message = f"{sample.when}, the pool is idle but pending is {found.pending}, above {found.max_active}"
            raise Violation(message, "pending")


@check("pool.sample-limit", level="should", needs=OPENED, after=schema)
def sample_limit(case: PoolCase, trace: Trace, caps: PoolCaps) -> None:
    """A pool keeps no more samples than the fixture's limit: past it, reading an idle pool adds nothing."""
    if trace.samples and (last := _size(trace.samples[-1].json)) > (before := _size(trace.samples[-2].json)):
        limit = case.limits.sample_limit
        message = f"past {limit} samples, one more made the snapshot grow from {before} to {last} values"
        raise Violation(message, "grows")


@check("pool.aggregate", needs=OPENED, after=(under_load, scheduler))
def bounded_aggregate(case: PoolCase, trace: Trace, caps: PoolCaps) -> None:
    """The fixture's aggregate of the samples within its limit shows no more activity than there was."""
    if not (samples := trace.samples[: case.limits.sample_limit]):
        return
    attempts = samples[-1].attempts
    # A scheduler may outlive its pools, so its counters need not start at zero.
    start = aggregate(samples[:1], case.limits)
    ceilings = {name: start[name] + attempts for name in COUNTERS if name in start}
    ceilings |= dict.fromkeys(("maxLocalReserved", "maxSchedulerActive"), attempts)
    for name, value in aggregate(samples, case.limits).items():
        if value > ceilings.get(name, value):
            message = f"the aggregate's {name} is {value}; {attempts} calls of reserve allow {ceilings[name]} at most"
            raise Violation(message, name)


def _size(node: Json) -> int:
    children = node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
    return 1 + sum(map(_size, children))
