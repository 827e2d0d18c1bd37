"""Pools with one fault each, in how they take a route and identify it."""

import hashlib
import json
import socket
from urllib.parse import urlsplit

import msgspec

from conformance.contracts.pool import IDENTITY_DOMAIN
from conformance.engine.mutant import mutant
from conformance.reference import pool as reference
from conformance.suites.pool.mutants.base import Faulty, Route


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


@mutant("pool-quotes-url", "pool.discreet-refusal")
class QuotesUrl(Faulty):
    """Quotes the URL when it refuses a route."""

    def open_pool(self, route: Route) -> Faulty:
        try:
            return super().open_pool(route)
        except reference.RouteRefused as error:
            raise ValueError(f"{error}: {route['base_url']}") from None
