"""A route, and a naive model of what a pool must make of it."""

import hashlib
import json
import re
import unicodedata
from typing import Annotated

import msgspec

from conformance.contracts.pool import IDENTITY_DOMAIN, IDENTITY_SCHEMA, MAX_NAME_BYTES
from conformance.contracts.values import JsonObject, Value
from conformance.suites.pool import leaks
from conformance.suites.pool.fixture import CONTRACT_KEYS

WHITE_SPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
DEFAULT_PORTS = {"http": "80", "https": "443"}
# Only URLs that every parser reads alike. No name under `.invalid` resolves, so a subject that sends reaches nobody.
_URL = re.compile(
    r"(?P<scheme>https?)://(?:(?P<login>\w[\w-]*(?::[\w-]+)?|:[\w-]+)@)?"
    r"(?P<host>(?:[a-z][a-z0-9]*(?:-[a-z0-9]+)*\.)+invalid)(?::(?P<port>[1-9]\d{0,3}))?(?P<rest>[/?][\w/?=&@:.-]*)?",
    re.ASCII | re.IGNORECASE,
)


class Route(Value, rename=None):
    """It holds only routes on which the contract is clear, so no shrinking of one can blame a correct subject."""

    provider: str
    model: str
    api_key: str
    base_url: str
    account_id: str | None = None
    max_concurrency: Annotated[int, msgspec.Meta(ge=1)] | None = None

    def __post_init__(self) -> None:
        if not _URL.fullmatch(self.base_url):
            raise ValueError("base_url must be a plain http or https URL whose host ends in .invalid")
        if not re.fullmatch(r"[!-~]+", self.api_key):
            raise ValueError("api_key must be printable ASCII, without spaces")
        if self.account_id is not None and not self.account_id.strip(WHITE_SPACE):
            raise ValueError("account_id is blank; leave it out")
        harmless = "\n".join((*self.names, IDENTITY_SCHEMA, IDENTITY_DOMAIN, *CONTRACT_KEYS))
        harmless.encode()  # raises for a lone surrogate
        for what, secret in self.secrets().items():
            if len(secret) < leaks.PIECE or leaks.form_in(harmless, secret):
                raise ValueError(f"the {what} needs {leaks.PIECE} characters or more, unlike any name in the route")

    @property
    def names(self) -> tuple[str, ...]:
        return self.provider, self.model, *([] if self.account_id is None else [self.account_id])

    def part(self, name: str) -> str:
        """A part of the URL: scheme, login, host, port or rest."""
        match = _URL.fullmatch(self.base_url)
        assert match
        return match[name] or ""

    @property
    def origin(self) -> str:
        scheme, port = self.part("scheme").lower(), self.part("port")
        return f"{scheme}://{self.part('host').lower()}" + ("" if port in ("", DEFAULT_PORTS[scheme]) else f":{port}")

    @property
    def bad_name(self) -> str | None:
        """The kind of fault in a name, if one has any."""
        for name in (name.strip(WHITE_SPACE) for name in self.names):
            if not 1 <= len(name.encode()) <= MAX_NAME_BYTES:
                return "too long" if name else "empty"
            if any(unicodedata.category(character) in ("Cc", "Zl", "Zp") for character in name):
                return "broken by a control character or line separator"
        return None

    @property
    def valid(self) -> bool:
        return not (self.part("login") or self.bad_name)

    def secrets(self) -> dict[str, str]:
        password = self.part("login").partition(":")[2]
        secrets = {"credential": self.api_key, "endpoint": self.part("host"), "password": password}
        return {what: secret for what, secret in secrets.items() if secret}

    def json(self) -> JsonObject:
        route: JsonObject = msgspec.to_builtins(self)
        return route

    def preimage(self, origin: str) -> str:
        """The JSON that the identity's digest is taken of."""

        def quoted(name: str | None) -> str:
            return json.dumps(name and name.strip(WHITE_SPACE), ensure_ascii=False)

        return (
            f'{{"account_id":{quoted(self.account_id)},"endpoint_origin":"{origin}",'
            f'"model":{quoted(self.model)},"provider":{quoted(self.provider)}}}'
        )

    def digest(self, origin: str) -> str:
        return "sha256:" + hashlib.sha256(IDENTITY_DOMAIN.encode() + b"\0" + self.preimage(origin).encode()).hexdigest()
