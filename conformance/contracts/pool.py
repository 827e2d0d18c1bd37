"""The pool contract: a limit on concurrent model calls, whose health can be shown without showing its route."""

from collections.abc import Mapping
from typing import Annotated, Literal, Protocol

from msgspec import Meta

from conformance.contracts.values import Capabilities, Foreign, Json, JsonObject
from conformance.contracts.wire import Wire, optional

IDENTITY_SCHEMA = "a3s.code.execution-identity.v1"
IDENTITY_DOMAIN = "a3s.code.model-generation-pool.identity.v1"
MAX_NAME_BYTES = 256

Count = Annotated[int, Meta(ge=0)]


class Identity(Foreign):
    schema: str
    domain: str
    digest: str


class PoolInfo(Foreign, rename="camel"):
    identity: Identity
    max_concurrency: int


class Scheduler(Foreign, rename="camel"):
    identity: Identity
    max_active: Count
    observed: bool
    live: bool
    blocked: bool
    active: Count
    pending: Count
    admitted: Count
    released: Count
    cancelled: Count
    rejected: Count
    peak_active: Count
    total_wait_micros: Count
    average_wait_micros: Count
    max_wait_micros: Count


class Health(Foreign, rename="camel"):
    pool: PoolInfo
    local_max_concurrency: int
    local_reserved: int
    local_available: int
    scheduler: Scheduler | None = None


class Pool(Protocol):
    def health(self) -> JsonObject:
        """The JSON form of a `Health`, true of one moment. It may have more keys."""


class ReservablePool(Pool, Protocol):
    """A pool that offers both of these is called from several threads at once."""

    @optional
    def reserve(self) -> bool:
        """Take a slot without waiting. False if, and only if, the pool is full."""

    @optional
    def release(self) -> None:
        """Give back a slot that `reserve` took."""


class PoolCaps(Capabilities):
    # What the subject's own configuration can say. Routes that it cannot are not generated.
    account: Literal["optional", "none"] = "optional"
    provider_slash: bool = True


class PoolOpener(Protocol):
    @Wire("open", ReservablePool, flag="reservable")
    def open_pool(self, route: Mapping[str, Json]) -> Pool:
        """A pool for `provider`, `model`, `api_key`, `base_url`, and perhaps `account_id` and `max_concurrency`.

        It raises for a bad route, and sends nothing. It may ignore `max_concurrency` and report 1.
        """
