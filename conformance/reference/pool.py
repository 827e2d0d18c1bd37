"""A pool of slots for model calls. It keeps only a digest of its route, so its health has nothing to leak."""

import hashlib
import json
import threading
from collections.abc import Mapping
from urllib.parse import urlsplit

import msgspec
import regex

from conformance.contracts import pool as contract
from conformance.contracts.pool import Health, Identity, PoolInfo, Scheduler
from conformance.contracts.values import Json, JsonObject

_DEFAULT_PORTS = {"http": 80, "https": 443}
# `str.strip` would also take U+001C to U+001F.
_PADDING = regex.compile(r"\A\p{White_Space}+|(?<!\p{White_Space})\p{White_Space}+\Z")
_BARRED = regex.compile(r"[\p{Cc}\p{Cs}\u2028\u2029]")


class RouteRefused(ValueError):
    """It names the field and the cause, but never the value, which may be a secret."""


class Pool:
    def __init__(self, identity: Identity, size: int) -> None:
        self.identity, self.size = identity, size
        self.admitted = self.released = self.rejected = self.peak = 0
        self.lock = threading.Lock()

    @property
    def reserved(self) -> int:
        return self.admitted - self.released

    def reserve(self) -> bool:
        with self.lock:
            if self.reserved >= self.size:
                self.rejected += 1
                return False
            self.admitted += 1
            self.peak = max(self.peak, self.reserved)
            return True

    def release(self) -> None:
        with self.lock:
            if not self.reserved:
                raise RuntimeError("release() was called with no slot reserved")
            self.released += 1

    def health(self) -> JsonObject:
        with self.lock:
            reserved, scheduler = self.reserved, self._scheduler()
        health = Health(PoolInfo(self.identity, self.size), self.size, reserved, self.size - reserved, scheduler)
        snapshot: JsonObject = msgspec.to_builtins(health)
        return snapshot

    def _scheduler(self) -> Scheduler:
        # Nobody ever waits for a slot, so all that describes a queue stays at zero.
        return Scheduler(
            identity=self.identity,
            max_active=self.size,
            observed=self.admitted > 0,
            live=self.reserved > 0,
            blocked=False,
            active=self.reserved,
            pending=0,
            admitted=self.admitted,
            released=self.released,
            cancelled=0,
            rejected=self.rejected,
            peak_active=self.peak,
            total_wait_micros=0,
            average_wait_micros=0,
            max_wait_micros=0,
        )


def open_pool(route: Mapping[str, Json]) -> Pool:
    size = 1 if route.get("max_concurrency") is None else route["max_concurrency"]
    if type(size) is not int or size < 1:
        raise RouteRefused("max_concurrency must be a whole number, at least 1")
    return Pool(identity(identity_fields(route)), size)


def identity_fields(route: Mapping[str, Json]) -> dict[str, str | None]:
    return {
        "account_id": None if route.get("account_id") is None else _name(route, "account_id"),
        "endpoint_origin": None if route.get("base_url") is None else _origin(route["base_url"]),
        "model": _name(route, "model"),
        "provider": _name(route, "provider"),
    }


def identity(fields: Mapping[str, str | None]) -> Identity:
    text = json.dumps(dict(fields), sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    digest = hashlib.sha256(f"{contract.IDENTITY_DOMAIN}\0{text}".encode()).hexdigest()
    return Identity(contract.IDENTITY_SCHEMA, contract.IDENTITY_DOMAIN, f"sha256:{digest}")


def _name(route: Mapping[str, Json], field: str) -> str:
    if not isinstance(route.get(field), str):
        raise RouteRefused(f"{field} must be a string")
    name: str = _PADDING.sub("", route[field])
    if _BARRED.search(name):
        raise RouteRefused(f"{field} holds a control character, a line separator or a lone surrogate")
    if not 1 <= len(name.encode()) <= contract.MAX_NAME_BYTES:
        raise RouteRefused(f"{field} must have 1 to {contract.MAX_NAME_BYTES} bytes once it is trimmed")
    return name


def _origin(url: object) -> str:
    if not isinstance(url, str):
        raise RouteRefused("base_url must be a string")
    try:
        parts = urlsplit(url.strip())
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:  # its message may quote the URL
        raise RouteRefused("base_url has a malformed host or port") from None
    if parts.username or parts.password:
        raise RouteRefused("base_url holds credentials; give them as api_key")
    if parts.scheme not in _DEFAULT_PORTS or not host:
        raise RouteRefused("base_url must be an http or https URL with a host")
    origin = f"{parts.scheme}://[{host}]" if ":" in host else f"{parts.scheme}://{host}"
    return origin if port in (None, _DEFAULT_PORTS[parts.scheme]) else f"{origin}:{port}"
