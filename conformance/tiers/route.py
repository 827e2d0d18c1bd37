"""Where a model is reached. No error repeats a value."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from conformance.engine.errors import UsageError
from conformance.engine.files import read_text

LOOPBACK = ("127.0.0.1", "::1", "localhost")
ROOT_ENV = "A3S_REAL_EVAL_ROOT"
CONFIG_PLACE = f"${ROOT_ENV}/.a3s/config.acl"
NEEDS_LIVE_EXTRA = "needs the live extra: pip install '.[live]' in the kit's folder"
# A shorter secret could not be told from ordinary text, and redacting it would damage the evidence.
SHORTEST_SECRET = 8


@dataclass(frozen=True)
class Route:
    # An OpenAI-compatible base, to which `/chat/completions` is added.
    base_url: str = field(repr=False)
    model: str
    api_key: str = field(repr=False)
    # Only `http_chat` reads these. dsh sends no temperature.
    temperature: bool = field(default=True, repr=False)
    max_tokens: int | None = field(default=None, repr=False)
    session_header: str | None = field(default=None, repr=False)

    @property
    def local(self) -> bool:
        """A server on this machine is never reached through a proxy."""
        return urlsplit(self.base_url).hostname in LOOPBACK

    @property
    def secrets(self) -> tuple[str, ...]:
        """What must reach no evidence and no output; for `sanitize`."""
        url = urlsplit(self.base_url)
        # A bare host name such as `model` is also an ordinary word.
        hosts = (host for host in (url.netloc, url.hostname or "") if "." in host or ":" in host)
        return self.api_key, self.base_url.rstrip("/"), *hosts, *filter(None, [self.session_header])


def check_key(key: str) -> None:
    if len(key) < SHORTEST_SECRET or not re.fullmatch(r"[!-~]+", key):
        raise UsageError(
            f"the key must be {SHORTEST_SECRET} or more ASCII characters with no space; "
            "for a server that needs none, set any such placeholder"
        )


def checked_url(url: str, source: str) -> str:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not re.search(r"\s", url)
    except ValueError:
        usable = False
    if not usable:
        raise UsageError(f"the base URL is not an http or https URL; check {source}")
    if parts.username is not None or parts.query or parts.fragment:
        raise UsageError("the base URL holds a user, a query or a fragment; leave it out, and use --key-env for a key")
    return url.rstrip("/")


def config_text(env: Mapping[str, str]) -> str:
    """A3S Code's route file."""
    path = Path(env[ROOT_ENV], ".a3s", "config.acl")
    try:
        return read_text(path)
    except UsageError as error:
        raise UsageError(str(error).replace(str(path), CONFIG_PLACE)) from None
