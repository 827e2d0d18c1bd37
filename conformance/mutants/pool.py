"""Pools with one fault each."""

import base64
import hashlib
import json
import socket
import time
from collections.abc import Callable, Mapping
from urllib.parse import quote, urlsplit

import msgspec

from conformance.contracts.pool import IDENTITY_DOMAIN
from conformance.contracts.values import Json, JsonObject
from conformance.mutants.mutant import mutant
from conformance.reference import pool as reference

Route = Mapping[str, Json]


class Faulty(reference.Pool):
    """The reference's pool, which also opens pools of its own class and keeps their routes."""

    def __init__(self, route: Route | None = None) -> None:
        if route is not None:
            sound = reference.open_pool(route)
            super().__init__(sound.identity, sound.size)
            self.route, self.url = route, urlsplit(route["base_url"])
            self.opened()

    def open_pool(self, route: Route) -> "Faulty":
        return type(self)(route)

    def opened(self) -> None:
        """For a fault on opening."""

    def identify(self, **fields: str) -> None:
        self.identity = reference.identity(reference.identity_fields(self.route) | fields)

    def health(self) -> JsonObject:
        self.edit(health := super().health())
        return health

    def edit(self, health: JsonObject) -> None:
        """For a fault in the snapshot."""


@mutant("pool-divides-by-zero", "pool.no-crash")
class DividesByZero(Faulty):
    """Works out the average wait before anything was admitted."""

    def edit(self, health: JsonObject) -> None:
        health["scheduler"]["averageWaitMicros"] = health["scheduler"]["totalWaitMicros"] // self.admitted


@mutant("pool-waits-for-slot", "pool.terminates")
class WaitsForSlot(Faulty):
    """Waits in `reserve` until a slot is free."""

    def reserve(self) -> bool:
        while not super().reserve():
            time.sleep(0.01)
        return True


@mutant("pool-warms-up", "pool.no-request")
class WarmsUp(Faulty):
    """Opens a connection ahead of the first call."""

    def opened(self) -> None:
        if self.url.hostname == "127.0.0.1":  # only ever to the case's own listener
            socket.create_connection(("127.0.0.1", self.url.port)).close()


@mutant("pool-any-at-sign", "pool.opens")
class AnyAtSign(Faulty):
    """Takes an @ in the URL's path for credentials."""

    def opened(self) -> None:
        if "@" in self.route["base_url"]:
            raise ValueError("the URL holds credentials")


@mutant("pool-allows-user", "pool.url-credentials")
class AllowsUser(Faulty):
    """Refuses a URL's credentials only if they have a password."""

    def open_pool(self, route: Route) -> Faulty:
        url = urlsplit(route["base_url"])
        bare = url if url.password else url._replace(netloc=url.netloc.rpartition("@")[2])
        return super().open_pool({**route, "base_url": bare.geturl()})


@mutant("pool-truncates-names", "pool.names")
class TruncatesNames(Faulty):
    """Cuts a long name short and scrubs its control characters, where it must refuse."""

    def open_pool(self, route: Route) -> Faulty:
        try:
            return super().open_pool(route)
        except reference.RouteRefused:
            names = (key for key in ("provider", "model", "account_id") if key in route)
            return super().open_pool({**route, **{k: "".join(filter(str.isprintable, route[k]))[:64] for k in names}})


@mutant("pool-snake-case", "pool.schema")
class SnakeCase(Faulty):
    """Spells a key as Python would."""

    def edit(self, health: JsonObject) -> None:
        health["local_reserved"] = health.pop("localReserved")


@mutant("pool-bare-digest", "pool.schema")
class BareDigest(Faulty):
    """Leaves the name of the hash off the digest."""

    def opened(self) -> None:
        self.identity = msgspec.structs.replace(self.identity, digest=self.identity.digest.removeprefix("sha256:"))


@mutant("pool-hashes-key", "pool.identity-stable")
class HashesKey(Faulty):
    """Makes the key part of the identity."""

    def opened(self) -> None:
        self.identify(api_key=self.route["api_key"])


@mutant("pool-hashes-path", "pool.identity-stable")
class HashesPath(Faulty):
    """Takes the whole URL for its origin."""

    def opened(self) -> None:
        self.identify(endpoint_origin=self.route["base_url"])


@mutant("pool-keeps-default-port", "pool.identity")
class KeepsDefaultPort(Faulty):
    """Keeps a default port in the origin."""

    def opened(self) -> None:
        self.identify(endpoint_origin=f"{self.url.scheme}://{self.url.netloc.lower()}")


@mutant("pool-untrimmed", "pool.identity")
class Untrimmed(Faulty):
    """Hashes the model's name with its padding."""

    def opened(self) -> None:
        self.identify(model=self.route["model"])


@mutant("pool-ascii-json", "pool.identity")
class AsciiJson(Faulty):
    """Escapes what is not ASCII before hashing, as `json.dumps` does by default."""

    def opened(self) -> None:
        text = json.dumps(reference.identity_fields(self.route), separators=(",", ":"))
        digest = hashlib.sha256(f"{IDENTITY_DOMAIN}\0{text}".encode()).hexdigest()
        self.identity = msgspec.structs.replace(self.identity, digest=f"sha256:{digest}")


@mutant("pool-zero-for-unset", "pool.bounds")
class ZeroForUnset(Faulty):
    """Reports a maximum of 0 if the route sets none."""

    def edit(self, health: JsonObject) -> None:
        health["pool"]["maxConcurrency"] = self.route.get("max_concurrency", 0)


@mutant("pool-always-available", "pool.conservation")
class AlwaysAvailable(Faulty):
    """Reports every slot as available."""

    def edit(self, health: JsonObject) -> None:
        health["localAvailable"] = self.size


@mutant("pool-releases-all", "pool.reservations")
class ReleasesAll(Faulty):
    """Frees every slot at one release."""

    def release(self) -> None:
        self.released = self.admitted


@mutant("pool-unlocked-reserve", "pool.under-load")
class UnlockedReserve(Faulty):
    """Looks for a free slot and takes it in two steps, and clamps the count that it reports."""

    def reserve(self) -> bool:
        if self.reserved >= self.size:
            return False
        time.sleep(0.002)
        with self.lock:
            self.admitted += 1
        return True

    def edit(self, health: JsonObject) -> None:
        reserved = min(health["localReserved"], self.size)
        health.update(localReserved=reserved, localAvailable=self.size - reserved)


@mutant("pool-torn-snapshot", "pool.under-load")
class TornSnapshot(Faulty):
    """Reads the reserved and the available slots at different moments."""

    def edit(self, health: JsonObject) -> None:
        time.sleep(0.0002)
        health["localAvailable"] = self.size - self.reserved


@mutant("pool-scheduler-default", "pool.scheduler")
class SchedulerDefault(Faulty):
    """Leaves the scheduler's maximum at 1."""

    def edit(self, health: JsonObject) -> None:
        health["scheduler"]["maxActive"] = 1


@mutant("pool-keeps-history", "pool.sample-limit")
class KeepsHistory(Faulty):
    """Reports every sample that was ever taken."""

    history: tuple[int, ...] = ()

    def edit(self, health: JsonObject) -> None:
        health["history"] = self.history = (*self.history, self.reserved)


@mutant("pool-counts-readings", "pool.aggregate")
class CountsReadings(Faulty):
    """Counts each reading of its health as a call admitted and released."""

    def edit(self, health: JsonObject) -> None:
        with self.lock:
            self.admitted += 1
            self.released += 1


@mutant("pool-labels-holders", "pool.forbidden-keys")
class LabelsHolders(Faulty):
    """Lists the holders of slots, each with a label."""

    def edit(self, health: JsonObject) -> None:
        health["scheduler"]["holders"] = [{"label": "generation"}] * health["localReserved"]


def _leak(name: str, fault: str, extra: Callable[[Route], Json]) -> None:
    class Leaks(Faulty):
        __doc__ = fault

        def edit(self, health: JsonObject) -> None:
            health["detail"] = extra(self.route)

    mutant(name, "pool.no-leak")(Leaks)


_leak("pool-shows-url", "Shows the URL under a harmless key.", lambda route: route["base_url"])
_leak("pool-keyed-by-host", "Keys a count by host.", lambda route: {urlsplit(route["base_url"]).hostname: 0})
_leak("pool-shows-key-start", "Masks only the end of the key.", lambda route: route["api_key"][:16] + "…")
_leak("pool-shows-query", "Shows the key in a query string.", lambda route: f"?key={quote(route['api_key'], safe='')}")
_leak(
    "pool-shows-header",
    "Shows a Basic authorization header.",
    lambda route: ["Basic " + base64.b64encode(f"user:{route['api_key']}".encode()).decode()],
)


@mutant("pool-quotes-url", "pool.discreet-refusal")
class QuotesUrl(Faulty):
    """Quotes the URL when it refuses a route."""

    def open_pool(self, route: Route) -> Faulty:
        try:
            return super().open_pool(route)
        except reference.RouteRefused as error:
            raise ValueError(f"{error}: {route['base_url']}") from None


@mutant("pool-drifts", "pool.snapshot")
class Drifts(Faulty):
    """Stops counting the reservations that it rejects."""

    def edit(self, health: JsonObject) -> None:
        health["scheduler"]["rejected"] = 0
