"""Where a model is reached."""

from dataclasses import dataclass, field
from urllib.parse import urlsplit


@dataclass(frozen=True)
class Route:
    # An OpenAI-compatible base, to which `/chat/completions` is added.
    base_url: str = field(repr=False)
    model: str
    api_key: str = field(repr=False)

    @property
    def secrets(self) -> tuple[str, ...]:
        """What must reach no evidence and no output; for `sanitize`."""
        return self.api_key, self.base_url.rstrip("/"), urlsplit(self.base_url).netloc
