"""Pools with one fault each, in their slots or their snapshots."""

import base64
import time
from collections.abc import Callable
from urllib.parse import quote, urlsplit

import msgspec

from conformance.contracts.values import Json, JsonObject
from conformance.engine.mutant import mutant
from conformance.suites.pool.mutants.base import Faulty, Route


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


@mutant("pool-drifts", "pool.snapshot")
class Drifts(Faulty):
    """Stops counting the reservations that it rejects."""

    def edit(self, health: JsonObject) -> None:
        health["scheduler"]["rejected"] = 0
