"""Where a model is reached."""

from dataclasses import dataclass, field
from urllib.parse import urlsplit

LOOPBACK = ("127.0.0.1", "::1", "localhost")


@dataclass(frozen=True)
class Route:
    # An OpenAI-compatible base, to which `/chat/completions` is added.
    base_url: str = field(repr=False)
    model: str
    api_key: str = field(repr=False)
    # Only A3S's route file sets these, so only `http_chat` reads them.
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
