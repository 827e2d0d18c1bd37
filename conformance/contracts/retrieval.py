"""The workspace retrieval contract. Options, requests and replies are JSON objects with A3S Code's snake_case keys."""

from collections.abc import Callable
from typing import Literal, Protocol

from conformance.contracts.values import Capabilities, JsonObject

QUERY_ID = "workspace-query"
MAX_FILE_BYTES = 524_288
MAX_BATCH_INPUTS = 64
MAX_BATCH_TEXT_BYTES = 262_144
MAX_LIMIT = 25
RETRIED_FAILURES = ("timeout", "rate_limited", "unavailable")

# Takes {"inputs": [{"id", "text"}], "text_bytes"}. Gives {"vectors": [{"id", "values"}]}, in any order, or a failure
# {"kind", "retry_after_ms"?}. It is synchronous, and may be called from any thread.
Embed = Callable[[JsonObject], JsonObject]


class RetrievalSession(Protocol):
    def status(self) -> JsonObject:
        """`phase` and the counts. It stays readable after `close`."""

    def search(self, request: JsonObject, /) -> JsonObject:
        """Takes `mode` (hybrid or semantic), `query`, and perhaps `path`, `include` and `limit`. Gives `hits`."""

    def refresh(self) -> None:
        """Notice what changed on disk. Once it returns, `phase` is `building` until the index has caught up."""

    def close(self) -> None: ...


class RetrievalEngine(Protocol):
    def open(self, root: str, options: JsonObject, embed: Embed, /) -> RetrievalSession:
        """A session that indexes `root`, perhaps in the background.

        `options` has `embedding` (`provider model revision dimension normalization`), and perhaps `chunking`
        (`strategy` lines, fixed or recursive; `target_bytes overlap_bytes separators`) and `rerank`
        (`requested_mode` rrf_only or deterministic).
        """


class RetrievalCaps(Capabilities):
    # `a3s` is A3S Code as in its published runs, and `a3s-8.6` as in that release.
    ranking: Literal["any", "a3s", "a3s-8.6"] = "any"
    accounting: Literal["any", "a3s", "a3s-8.6"] = "any"
