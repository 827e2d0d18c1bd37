"""A pool case: a route, steps, and the fixture's limits, so that a saved case replays alone."""

import hashlib
from functools import lru_cache
from typing import Annotated

import msgspec
from msgspec import Meta

from conformance.contracts.values import STEP_TAG, Value
from conformance.engine.limits import MAX_GENERATED, MAX_STEPS, check_total
from conformance.suites.pool.fixture import Limits
from conformance.suites.pool.route import Route


class Read(Value, tag_field=STEP_TAG, tag="health"):
    pass


class Reserve(Value, tag_field=STEP_TAG, tag="reserve"):
    pass


class Release(Value, tag_field=STEP_TAG, tag="release"):
    """Skipped while the case holds no slot."""


class Load(Value, tag_field=STEP_TAG, tag="load"):
    """All threads reserve at one moment. Then each reserves, samples and releases at its own pace, for some rounds."""

    threads: Annotated[int, Meta(ge=2, le=128)]
    rounds: Annotated[int, Meta(ge=0, le=1000)] = 0


Step = Read | Reserve | Release | Load


class Script(Value):
    """A case without a fixture's limits."""

    route: Route
    steps: Annotated[tuple[Step, ...], Meta(max_length=MAX_STEPS)] = ()
    # Whether the URL's origin is replaced by that of a listener which counts connections.
    loopback: bool = False

    def __post_init__(self) -> None:
        loads = (step for step in self.steps if isinstance(step, Load))
        check_total(sum(load.threads * (load.rounds + 1) for load in loads), MAX_GENERATED, "reservations")

    def under(self, limits: Limits) -> "PoolCase":
        asked = self.route.max_concurrency
        route = msgspec.structs.replace(self.route, max_concurrency=asked and min(asked, limits.max_concurrency))
        return PoolCase(route, self.steps, self.loopback, limits=limits, seal=seal_of(limits))


class PoolCase(Script, kw_only=True):
    limits: Limits
    # A checksum that keeps the shrinker off the limits: it would cut a forbidden "provider" to a harmless "id".
    seal: str

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.seal != (seal := seal_of(self.limits)):
            raise ValueError(f'the limits were changed; if that is intended, set seal to "{seal}"')
        if (self.route.max_concurrency or 1) > self.limits.max_concurrency:
            raise ValueError("the route's max_concurrency is above that of the limits")


@lru_cache(maxsize=16)
def seal_of(limits: Limits) -> str:
    return hashlib.sha256(msgspec.json.encode(limits)).hexdigest()[:12]
